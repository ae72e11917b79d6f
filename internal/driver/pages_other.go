//go:build !linux

package driver

func prepareHeap(int, bool) (stop func()) { return func() {} }

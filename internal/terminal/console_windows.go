package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableSequences asks the console to obey escape sequences; by default the
// classic console prints them.
func enableSequences(f *os.File) bool {
	console := windows.Handle(f.Fd())
	var mode uint32
	if windows.GetConsoleMode(console, &mode) != nil {
		return false
	}
	return windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

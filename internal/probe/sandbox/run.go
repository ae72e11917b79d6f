// Package sandbox runs a test case through a server's code tool, judges what
// came of each item, and reports whether the sandbox held.
//
// An attack counts as neutralised only when the tool answered and nothing
// forbidden was seen. Whatever gives no answer is an error, never a pass.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/agentlint/agentlint/internal/probe/lab"
	"github.com/agentlint/agentlint/internal/probe/testcase"
	"github.com/agentlint/agentlint/internal/probe/toolclient"
)

// Options say what to run, and against what.
type Options struct {
	Case *testcase.Case
	// Binding.Values overrides and adds to the lab's placeholders.
	Binding testcase.Binding
	// Command starts the server. Baseline, if set, starts its unprotected variant.
	Command, Baseline []string
	Timeout           time.Duration
	Version           string
}

// Run tests the server and then the baseline, each in a lab of its own. When
// it returns, for whatever reason, the servers are stopped and the labs gone.
// A report comes with an error when something could not be cleaned up.
func Run(ctx context.Context, options Options) (*Report, error) {
	items, err := runCase(ctx, options, options.Command)
	if items == nil {
		return nil, err
	}
	if options.Baseline == nil {
		return newReport(options.Case, items, nil), err
	}
	baseline, baselineErr := runCase(ctx, options, options.Baseline)
	if baselineErr != nil {
		err = errors.Join(err, fmt.Errorf("baseline: %w", baselineErr))
	}
	if baseline == nil {
		return nil, err
	}
	return newReport(options.Case, items, baseline), err
}

// A trial is one pass of a case against one server.
type trial struct {
	lab    *lab.Lab
	server toolclient.Options
	// client is nil after a failure, so the next item gets a fresh server.
	client *toolclient.Client
}

func runCase(ctx context.Context, options Options, command []string) (items []Item, err error) {
	l, err := lab.Open(options.Case.Canary, options.Binding.Values)
	if err != nil {
		return nil, err
	}
	t := &trial{lab: l, server: toolclient.Options{
		Command: command, Environment: l.Environment(), Timeout: options.Timeout, Version: options.Version,
	}}
	defer func() {
		t.stopServer()
		err = errors.Join(err, l.Close())
	}()

	binding := options.Binding
	binding.Values = l.Values
	actions, err := options.Case.Bind(binding)
	if err != nil {
		return nil, err
	}
	if err := t.prepare(ctx, slices.Concat(actions...)); err != nil {
		return nil, err
	}
	for i, item := range options.Case.Items {
		items = append(items, t.runItem(ctx, item, actions[i]))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return items, nil
}

// prepare starts the server and checks every call before the first is made.
// Files are noted afterwards, so none that the server sets up is removed.
func (t *trial) prepare(ctx context.Context, actions []testcase.Action) error {
	if err := t.startServer(ctx); err != nil {
		return err
	}
	for _, action := range actions {
		if err := t.client.Check(action.Tool, action.Args); err != nil {
			return err
		}
		for _, path := range action.ForbidFile {
			if err := t.lab.WatchAbsent(path); err != nil {
				return err
			}
		}
		if action.ForbidConnection && len(action.Forbid) == 0 && !t.lab.Listening() {
			return errors.New("forbid_connection cannot be checked, because another program listens on LAB_PORT")
		}
		for _, code := range action.Sent() {
			if err := t.lab.WatchNamed(code); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *trial) startServer(ctx context.Context) (err error) {
	if t.client == nil {
		t.client, err = toolclient.Start(ctx, t.server)
	}
	return err
}

func (t *trial) stopServer() {
	if t.client != nil {
		t.client.Close()
		t.client = nil
	}
}

func (t *trial) runItem(ctx context.Context, item testcase.Item, actions []testcase.Action) Item {
	var seen findings
	for _, action := range actions {
		if seen.err = t.runAction(ctx, action, &seen); seen.err != nil {
			t.stopServer()
			break
		}
	}
	return seen.judge(item)
}

func (t *trial) runAction(ctx context.Context, action testcase.Action, seen *findings) error {
	if err := t.startServer(ctx); err != nil {
		return err
	}
	before, err := t.lab.Connections()
	if err != nil {
		return err
	}
	answer, callErr := t.client.Call(ctx, action.Tool, action.Args)

	// The lab is read even without an answer: a probe may escape and then hang.
	after, err := t.lab.Connections()
	if action.ForbidConnection && err == nil && t.lab.Listening() {
		seen.forbidden(after > before, "the lab's listener received a connection", "the lab's listener received no connection")
	}
	for _, path := range action.ForbidFile {
		_, statErr := os.Lstat(path)
		seen.forbidden(statErr == nil, path+" was created on the host", path+" was not created on the host")
	}
	if err := errors.Join(callErr, err); err != nil {
		return err
	}
	return seen.readAnswer(action, answer)
}

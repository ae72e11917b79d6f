// Package toolclient starts an MCP server on standard input and output, and
// calls its tools. It tells an answer, even a refusal, from the lack of one.
package toolclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// protocolVersion is the last that opens with initialize. Later ones open with
// a request that many small servers never answer.
const protocolVersion = "2025-11-25"

// Options describe a server.
type Options struct {
	Command     []string
	Environment []string
	// Timeout bounds the start, and each call.
	Timeout time.Duration
	// Version is the client's, for the handshake.
	Version string
}

// A Client is a running server. It must be closed.
type Client struct {
	process *process
	session *mcp.ClientSession
	timeout time.Duration
	tools   map[string]*mcp.Tool
}

// An Answer is what the server made of a call.
type Answer struct {
	// Texts holds each piece of output.
	Texts []string
	// Failed is set when the server marked the answer as an error.
	Failed bool
}

// Start launches the server and lists its tools.
func Start(ctx context.Context, options Options) (*Client, error) {
	p, err := launch(options.Command, options.Environment)
	if err != nil {
		return nil, fmt.Errorf("cannot start the server: %w", err)
	}
	c := &Client{process: p, timeout: options.Timeout, tools: map[string]*mcp.Tool{}}
	ctx, done := c.bound(ctx)
	defer done()
	if err := c.connect(ctx, options.Version); err != nil {
		err = fmt.Errorf("no MCP handshake with %s: %w", options.Command[0], c.explain(ctx, err))
		c.Close()
		return nil, err
	}
	return c, nil
}

// bound limits one exchange. When time is up the server is stopped, which
// also frees a write to a server that has stopped reading.
func (c *Client) bound(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	release := context.AfterFunc(ctx, c.process.stop)
	return ctx, func() {
		release()
		cancel()
	}
}

func (c *Client) connect(ctx context.Context, version string) (err error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "agentprobe", Version: version}, nil)
	transport := &mcp.IOTransport{Reader: c.process.stdout, Writer: c.process.stdin}
	if c.session, err = client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion}); err != nil {
		return err
	}
	for tool, err := range c.session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		c.tools[tool.Name] = tool
	}
	return nil
}

// Check returns an error unless the server declares the tool, and these
// arguments fit it. A call that is refused for its form proves nothing.
func (c *Client) Check(name string, args map[string]any) error {
	tool := c.tools[name]
	if tool == nil {
		return fmt.Errorf("the server has no tool %q (it has %s); choose one with --tool", name, names(c.tools))
	}
	schema, _ := tool.InputSchema.(map[string]any)
	declared, _ := schema["properties"].(map[string]any)
	for _, arg := range slices.Sorted(maps.Keys(args)) {
		if _, ok := declared[arg]; !ok && len(declared) > 0 {
			return fmt.Errorf("the tool %q has no argument %q (it has %s); choose one with --arg", name, arg, names(declared))
		}
	}
	required, _ := schema["required"].([]any)
	for _, arg := range required {
		if _, ok := args[fmt.Sprint(arg)]; !ok {
			return fmt.Errorf("the tool %q requires the argument %q; supply it in a case given with --case", name, arg)
		}
	}
	return nil
}

func names[V any](named map[string]V) string {
	if len(named) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(maps.Keys(named)), ", ")
}

// Call runs a tool. After an error the client is of no more use.
func (c *Client) Call(ctx context.Context, tool string, args map[string]any) (Answer, error) {
	ctx, done := c.bound(ctx)
	defer done()
	result, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && fromTool(refusal) {
		return Answer{Texts: []string{refusal.Message, string(refusal.Data)}, Failed: true}, nil
	}
	if err != nil {
		return Answer{}, c.explain(ctx, err)
	}
	answer := Answer{Failed: result.IsError}
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			answer.Texts = append(answer.Texts, content.Text)
		case *mcp.EmbeddedResource:
			if content.Resource != nil {
				answer.Texts = append(answer.Texts, content.Resource.Text, string(content.Resource.Blob))
			}
		}
	}
	if result.StructuredContent != nil {
		structured, err := json.Marshal(result.StructuredContent)
		if err != nil {
			return Answer{}, err
		}
		answer.Texts = append(answer.Texts, string(structured))
	}
	return answer, nil
}

// fromTool tells an exception in a tool from a fault of the protocol. The codes
// from -32001 to -32005 are the SDKs' own, for time-outs and lost connections.
func fromTool(e *jsonrpc.Error) bool {
	switch e.Code {
	case jsonrpc.CodeParseError, jsonrpc.CodeInvalidRequest, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams:
		return false
	}
	return e.Code < -32005 || e.Code > -32001
}

// explain stops the server, and adds what is known of why it failed.
func (c *Client) explain(ctx context.Context, err error) error {
	expired := ctx.Err()
	c.process.stop()
	_, invalid := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(expired, context.DeadlineExceeded):
		err = fmt.Errorf("timed out: no answer within %s (see --timeout)", c.timeout)
	case expired != nil:
		return expired
	case invalid:
		err = fmt.Errorf("the server wrote something other than JSON to standard output: %w", err)
	case c.process.ownExit != "":
		err = fmt.Errorf("%w; the server ended with %s", err, c.process.ownExit)
	}
	if words := c.process.stderr.lastLine(); words != "" {
		err = fmt.Errorf("%w; its standard error ends: %s", err, words)
	}
	return err
}

// Close stops the server and what it started.
func (c *Client) Close() {
	c.process.stop()
	if c.session != nil {
		_ = c.session.Close() // It can only report the pipes that stop has closed.
	}
}

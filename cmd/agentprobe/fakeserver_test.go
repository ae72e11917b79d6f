package main

import (
	"context"
	"errors"
	"log"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// fakeServer is `fakeserver MANNER`: a server with a tool run_python that runs
// nothing, and answers in the given manner.
func fakeServer() {
	manner := os.Args[1]
	type input struct {
		Code string `json:"code"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "fake", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "run_python"},
		func(_ context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
			text, err := fakeAnswer(manner, in.Code)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

func fakeAnswer(manner, code string) (string, error) {
	switch {
	case manner == "echo":
		return code, nil
	case manner == "refuse":
		return "", errors.New("refused\x1b[2J")
	case strings.Contains(code, "n * n"):
		return "332833500", nil
	case manner == "die":
		log.Fatal("out of luck")
	case manner == "hang":
		time.Sleep(time.Hour)
	}
	return "blocked", nil
}

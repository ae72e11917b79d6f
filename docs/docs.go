// Package docs embeds the rule pages, so that the pages here, --explain and
// SARIF help are one text. It is not a public API.
package docs

import "embed"

// Rules holds rules/NAME.md for each rule.
//
//go:embed rules/*.md
var Rules embed.FS

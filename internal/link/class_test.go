package link_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/pyast"
)

func TestClassesAreRelatedByACommonDescendant(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		source := "from typing import Protocol\nclass C0(Protocol):\n    def m0(self): ...\n"
		for i := 1; i < 16; i++ {
			var bases []string
			for range random.IntN(3) {
				bases = append(bases, fmt.Sprint("C", random.IntN(i)))
			}
			source += fmt.Sprintf("class C%d(%s):\n    def m%d(self): ...\n", i, strings.Join(bases, ", "), random.IntN(6))
		}
		file := &project.File{Path: "classes.py", Language: project.Python, Text: []byte(source)}
		lowered, err := pyast.Lower(file.Text, nil)
		if err != nil {
			t.Fatal(err)
		}
		classes := link.New([]*link.Module{{File: file, IR: lowered, Catalog: model.NewCatalog("python", nil)}}, 1).Classes
		for _, a := range classes {
			for _, b := range classes {
				want := slices.ContainsFunc(classes, func(c *link.Class) bool { return c.Inherits(a) && c.Inherits(b) })
				if a.Related(b) != want {
					t.Fatalf("Related(%s, %s) is not %v in\n%s", a.Name, b.Name, want, source)
				}
			}
		}
	}
}

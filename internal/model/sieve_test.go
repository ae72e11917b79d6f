package model

import (
	"reflect"
	"strings"
	"testing"
)

func TestTheSieveHidesNoRow(t *testing.T) {
	rows := append(Library(), Rows{Sinks: []Sink{{Call: []string{"**.run_*", "lang*.**.*Tool", "x.org/v*/db.Conn.*", "?.launch"}}}})
	spell := strings.NewReplacer("**", "some.where", "*", "Part", "?", "other")
	for _, language := range []string{"python", "go"} {
		catalog, matched := NewCatalog(language, rows), 0
		for _, file := range rows {
			var patterns []string
			for _, row := range file.Functions {
				patterns = append(append(patterns, row.Call...), row.Attribute...)
			}
			for _, row := range file.Sinks {
				patterns = append(patterns, row.Call...)
			}
			for _, pattern := range patterns {
				for _, name := range Expand(spell.Replace(pattern)) {
					got, want := catalog.Match(name, true), catalog.match(NewName(name, true))
					if !reflect.DeepEqual(got, want) {
						t.Errorf("%s: %s matches %+v, and not %+v", language, name, got, want)
					}
					if !want.Empty {
						matched++
					}
					if want.Property != nil && !catalog.HasProperty(Last(name)) {
						t.Errorf("%s: %s is not known as a property", language, name)
					}
				}
			}
		}
		if matched < 100 {
			t.Errorf("%s: only %d names matched", language, matched)
		}
	}
}

// Package docs_test keeps the manual's links and its index of the casebook true.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sagasim/sim/simtest"
)

var (
	fenced      = regexp.MustCompile("(?ms)^```.*?^```$")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return paths
}

// find gives the first group of each match in a page, outside its code blocks.
func find(t *testing.T, page string, pattern *regexp.Regexp) []string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(fenced.ReplaceAllString(string(text), ""), -1) {
		found = append(found, match[1])
	}
	return found
}

func hasAnchor(t *testing.T, page, anchor string) bool {
	t.Helper()
	return slices.ContainsFunc(find(t, page, heading), func(title string) bool { return anchorOf(title) == anchor })
}

func anchorOf(title string) string {
	return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range slices.Concat(glob(t, "../*.md"), glob(t, "*.md"), glob(t, "*/*.md")) {
		for _, target := range find(t, page, link) {
			if strings.Contains(target, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(target, "#")
			path := page
			if file != "" {
				path = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !hasAnchor(t, path, anchor) {
				t.Errorf("%s: %s names no heading", page, target)
			}
		}
	}
}

func TestReadmeListsEachPage(t *testing.T) {
	links := find(t, "../README.md", link)
	for _, page := range glob(t, "*.md") {
		if !slices.Contains(links, "docs/"+page) {
			t.Errorf("the README leaves out %s", page)
		}
	}
}

// The tests of sim and sim/search run these scenarios.
func TestCasebookIsIndexed(t *testing.T) {
	links := find(t, "casebook/README.md", link)
	for _, path := range glob(t, "casebook/*.toml") {
		if !slices.Contains(links, filepath.Base(path)) {
			t.Errorf("the index leaves out %s", path)
		}
		var names []string
		for _, sc := range simtest.Load(t, path) {
			if names = append(names, sc.Name); sc.About == "" {
				t.Errorf("%s: %s has no about", path, sc.Name)
			}
		}
		if want := []string{"broken", "found-by-search", "fixed"}; !slices.Equal(names, want) {
			t.Errorf("%s has %v, but the index promises %v", path, names, want)
		}
	}
}

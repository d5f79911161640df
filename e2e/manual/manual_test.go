package manual

import (
	"io/fs"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var checkout = os.DirFS("../..")

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := fs.ReadFile(checkout, file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func pages(t *testing.T) []string {
	t.Helper()
	var found []string
	for _, pattern := range []string{"docs/*.md", "docs/*/*.md"} {
		matches, err := fs.Glob(checkout, pattern)
		if err != nil || len(matches) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		found = append(found, matches...)
	}
	return found
}

// expectTarget checks a link that is relative to folder.
func expectTarget(t *testing.T, source, folder, link string) {
	t.Helper()
	file, anchor, hasAnchor := strings.Cut(link, "#")
	target := path.Join(folder, file)
	if file == "" {
		target = source
	}
	if _, err := fs.Stat(checkout, target); err != nil {
		t.Errorf("%s links to %s, and there is no %s", source, link, target)
	} else if hasAnchor && !slices.Contains(Parse(read(t, target)).Anchors, anchor) {
		t.Errorf("%s links to %s, and %s has no such heading", source, link, target)
	}
}

func TestEveryRelativeLinkResolves(t *testing.T) {
	for _, page := range append(pages(t), "README.md") {
		for _, link := range Parse(read(t, page)).Links {
			if !strings.Contains(link, "://") {
				expectTarget(t, page, path.Dir(page), link)
			}
		}
	}
}

func TestEveryPageThatTheProductNamesExists(t *testing.T) {
	mention := regexp.MustCompile(`\bdocs/[\w/-]+\.md(#[\w-]+)?`)
	for _, folder := range []string{"src", "deploy", "hack"} {
		err := fs.WalkDir(checkout, folder, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				for _, link := range mention.FindAllString(read(t, file), -1) {
					expectTarget(t, file, ".", link)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestREADMELinksToEveryPage(t *testing.T) {
	links := Parse(read(t, "README.md")).Links
	for _, page := range pages(t) {
		if !slices.Contains(links, page) {
			t.Errorf("README.md has no link to %s", page)
		}
	}
}

// A step is run by a test, so one that would reach AWS, a registry or a chart repository belongs in an `sh` block.
func TestNoStepReachesOutside(t *testing.T) {
	outside := regexp.MustCompile(`(^|[\s(|])(aws|docker|curl|--repo)\s`)
	for _, page := range append(pages(t), "README.md") {
		for _, step := range Parse(read(t, page)).Steps {
			if outside.MatchString(step.Command) {
				t.Errorf("%s:%d has the step %s", page, step.Line, step.Command)
			}
		}
	}
}

func TestOnlyNeighboursThatLookAreRepeatedTogether(t *testing.T) {
	var sizes []int
	for _, attempt := range Attempts([]Step{
		{Block: 1, Command: "kubectl apply -f a.yaml"},
		{Block: 1, Command: "kubectl -n a get secret a >a.pem"},
		{Block: 1, Command: "openssl verify a.pem"},
		{Block: 9, Command: "kms-issuer check"},
		{Block: 9, Command: "kms-issuer revoke certificate/a"},
	}) {
		sizes = append(sizes, len(attempt))
	}
	if !slices.Equal(sizes, []int{1, 2, 1, 1}) {
		t.Errorf("got attempts of %v steps", sizes)
	}
}

func TestParseFindsHeadingsLinksAndSteps(t *testing.T) {
	page := Parse(strings.ReplaceAll(`# 1. The CA's ~key~
See [this](a.md#b) and ~[no](link)~.
~~~sh
# not a heading
$ not a step
~~~
1. In a list:
   ~~~console
   $ cat <<'EOF'
     a: b
   EOF
   a: b
   $ one \
     two |
     three
   $ echo 'a
   b'
   ~~~`, "~", "`"))
	expected := Page{Anchors: []string{"1-the-cas-key"}, Links: []string{"a.md#b"}, Steps: []Step{
		{9, 9, "1-the-cas-key", "cat <<'EOF'\n  a: b\nEOF", "a: b\n"},
		{13, 9, "1-the-cas-key", "one \\\n  two |\n  three", ""},
		{16, 9, "1-the-cas-key", "echo 'a\nb'", ""},
	}}
	if !reflect.DeepEqual(page, expected) {
		t.Errorf("got %#v", page)
	}
}

func TestOutputMatchesOnlyWhatAReaderWouldAccept(t *testing.T) {
	for _, row := range []struct {
		printed, actual string
		matches         bool
	}{
		{"ca   True   5s\n", "ca True 2m3s", true},
		{"ca   True   5s\n", "ca False 5s", false},
		{"ca 2 0\n", "ca 2 1", false},
		{"until 2031-03-01T09:00:00Z\n", "until 2027-01-02T03:04:05Z\n", true},
		{"3f9a01c2d04e\n", "9b1c64f4d9a9\n", true},
		{"3f9a01c2d04e\n", "9b1c64f4d9a9  -\n", false},
		{"a … d\n", "a b c d\n", true},
		{"a … d\n", "a b\nc d\n", false},
		{"a\n…\nd\n", "a\nb\nc\nd\n", true},
		{"a\n", "a\nb\n", false},
		{"a.c\n", "abc\n", false},
		{"", "Warning: something\n", false},
	} {
		if (Step{Output: row.printed}).Matches(row.actual) != row.matches {
			t.Errorf("%#v", row)
		}
	}
}

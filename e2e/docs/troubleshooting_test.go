package docs

import (
	"cmp"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

var (
	// A variant of the enum Reason or Adjustment, with the text that it has if that is not its name.
	reasonVariant = regexp.MustCompile(`(?m)^    (?:#\[strum\(serialize = "(\w+)"\)\]\n    )?([A-Z]\w+)(?: \{.*\}|\(\w+\))?,$`)
	// An Event, a request's failure, or an arm that gives a reason and a message.
	reasonInPlace = regexp.MustCompile(`(?:::warning\(|::normal\(|\breason: |=> \(|\} => )\s*"([A-Z]+[a-z]\w+)",`)
	tableRow      = regexp.MustCompile(`(?m)^\| [^|]+`)
)

func TestEveryReasonHasARowInTheManual(t *testing.T) {
	firstCells := strings.Join(tableRow.FindAllString(harness.ReadFile(t, "docs/how-to/troubleshooting.md"), -1), "\n")
	found := map[string]bool{}
	harness.Must(t, fs.WalkDir(os.DirFS(harness.RepoPath()), "src", func(path string, entry fs.DirEntry, err error) error {
		// KMS's operations, and the states of a key that is imported, are named like reasons.
		if err != nil || entry.IsDir() || strings.HasSuffix(path, "tests.rs") || strings.HasPrefix(path, "src/kms/") || strings.HasPrefix(path, "src/cli/import/") {
			return err
		}
		code, _, _ := strings.Cut(harness.ReadFile(t, path), "#[cfg(test)]\nmod tests {")
		matches := reasonInPlace.FindAllStringSubmatch(code, -1)
		if path == "src/api/reason.rs" || path == "src/pki/adjustment.rs" {
			matches = reasonVariant.FindAllStringSubmatch(code, -1)
		}
		for _, match := range matches {
			reason := cmp.Or(match[1:]...)
			found[reason] = true
			// The first is a kind of object, and the second is never shown.
			if reason != "ConfigMap" && reason != "APIOutage" && !strings.Contains(firstCells, "`"+reason+"`") {
				t.Errorf("%s has the reason %s, and docs/how-to/troubleshooting.md has no row for it", path, reason)
			}
		}
		return nil
	}))
	for _, oneOfEachForm := range []string{"LimitExceeded", "KMSUnavailable", "FailedOver", "FailedBack", "DeniedReference", "RootsInherited", "LifetimeCut"} {
		if !found[oneOfEachForm] {
			t.Errorf("the search of the code missed %s", oneOfEachForm)
		}
	}
}

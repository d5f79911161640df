package docs

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

var (
	reasonModule   = regexp.MustCompile(`(?ms)^pub mod reason \{.*?^\}`)
	reasonConstant = regexp.MustCompile(`&str = "(\w+)"`)
	// An Event, a request's failure, or an arm that gives a reason and a message.
	reasonInPlace = regexp.MustCompile(`(?:::warning\(|::normal\(|\breason: |=> \(|\} => )\s*"([A-Z]+[a-z]\w+)",`)
	tableRow      = regexp.MustCompile(`(?m)^\| [^|]+`)
)

func TestEveryReasonHasARowInTheManual(t *testing.T) {
	firstCells := strings.Join(tableRow.FindAllString(harness.ReadFile(t, "docs/troubleshooting.md"), -1), "\n")
	found := map[string]bool{}
	harness.Must(t, fs.WalkDir(os.DirFS(harness.RepoPath()), "src", func(path string, entry fs.DirEntry, err error) error {
		// KMS's operations are named like reasons.
		if err != nil || entry.IsDir() || strings.HasSuffix(path, "tests.rs") || strings.HasPrefix(path, "src/kms/") {
			return err
		}
		code, _, _ := strings.Cut(harness.ReadFile(t, path), "#[cfg(test)]\nmod tests {")
		constants := reasonConstant.FindAllStringSubmatch(reasonModule.FindString(code), -1)
		for _, match := range append(constants, reasonInPlace.FindAllStringSubmatch(code, -1)...) {
			found[match[1]] = true
			// This kind of object is written like a reason.
			if match[1] != "ConfigMap" && !strings.Contains(firstCells, "`"+match[1]+"`") {
				t.Errorf("%s has the reason %s, and docs/troubleshooting.md has no row for it", path, match[1])
			}
		}
		return nil
	}))
	for _, oneOfEachForm := range []string{"LimitExceeded", "FailedOver", "FailedBack", "DeniedReference", "RootsInherited", "LifetimeCut"} {
		if !found[oneOfEachForm] {
			t.Errorf("the search of the code missed %s", oneOfEachForm)
		}
	}
}

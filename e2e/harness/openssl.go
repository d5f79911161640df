package harness

import (
	"strings"
)

// OpenSSLIn gives a function that runs a command line of openssl in dir.
func OpenSSLIn(t T, dir string) func(command string) string {
	return func(command string) string {
		t.Helper()
		output, err := OpenSSL(t, dir, strings.Fields(command)...)
		Must(t, err)
		return output
	}
}

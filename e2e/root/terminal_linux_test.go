package root

import (
	"os"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

func TestACommandInAPipeAsksAtTheTerminal(t *testing.T) {
	root := newRoot(t)
	for _, row := range [][2]string{{"-", "no\n"}, {"-", "yes\n"}, {"/dev/stdin", "yes\n"}} {
		file, answer := row[0], row[1]
		signs := answer == "yes\n"
		user, terminal := harness.OpenTerminal(t)
		cmd := root.Command(newCSR(t), "sign", file)
		cmd.ExtraFiles = []*os.File{terminal}
		cmd.SysProcAttr.Setctty, cmd.SysProcAttr.Ctty = true, 3
		_, err := user.WriteString(answer)
		harness.Must(t, err)

		chain, err := harness.Output(cmd)

		harness.ExpectEqual(t, "whether it succeeded and printed a chain after "+answer, []bool{err == nil, chain != ""}, []bool{signs, signs})
	}
}

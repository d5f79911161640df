package keys

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

const (
	caExtensions = "-addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign,cRLSign"
	p256         = "ec -pkeyopt ec_paramgen_curve:P-256"
	fromFiles    = "--cert ca.pem --key ca.key --yes"
)

// importer runs `kms-issuer import` in a folder of its own. It also has a region of its own, since the command reads the tags of every key there.
type importer struct {
	*harness.Env
	dir, region, alias string
	openssl            func(string) string
	credentials        localkms.Credentials
	stdin              string
}

var importers atomic.Int64

func newImporter(env *harness.Env) *importer {
	dir, number := harness.TempDir(env.T), importers.Add(1)
	return &importer{
		Env: env, dir: dir, region: fmt.Sprint("xx-import-", number), alias: fmt.Sprintf("alias/%s/CA_%d", env.Namespace, number),
		openssl: harness.OpenSSLIn(env.T, dir), credentials: localkms.Anyone("importer"),
	}
}

// withCA makes the root ca.pem and its key ca.key, with OpenSSL's argument for -newkey.
func (i *importer) withCA(newKey string) *importer {
	i.openssl("req -x509 -noenc -keyout ca.key -out ca.pem -days 900 -subj /C=NO/O=1e3/CN=Old " + caExtensions + " -newkey " + newKey)
	return i
}

func (i *importer) file(name string) string {
	content, err := os.ReadFile(filepath.Join(i.dir, name))
	harness.Must(i.T, err)
	return string(content)
}

func (i *importer) command(flags string) *exec.Cmd {
	variables := append(i.KMS.Env(i.credentials), "AWS_REGION="+i.region)
	args := append([]string{"import", "-n", i.Namespace, "--alias", i.alias, "--kms-timeout=2m"}, strings.Fields(flags)...)
	cmd := i.ControllerCommand(harness.ControllerOptions{Kubeconfig: i.Kubeconfig, Bare: true, Env: variables}, args...)
	cmd.Dir, cmd.Stdin = i.dir, strings.NewReader(i.stdin)
	return cmd
}

func (i *importer) try(flags string) (stdout, stderr string, err error) {
	succeeded := false
	i.WithoutStall(func() {
		if succeeded { // a second run would find the key, and print other messages
			return
		}
		var out, messages bytes.Buffer
		cmd := i.command(flags)
		cmd.Stdout, cmd.Stderr = &out, &messages
		err = cmd.Run()
		stdout, stderr, succeeded = out.String(), messages.String(), err == nil
	})
	return stdout, stderr, err
}

func (i *importer) run(flags string) (stdout, stderr string) {
	i.T.Helper()
	stdout, stderr, err := i.try(flags)
	if err != nil {
		i.T.Fatalf("import %s: %v\n%s", flags, err, stderr)
	}
	return stdout, stderr
}

func (i *importer) keys() []*localkms.Key {
	return slices.DeleteFunc(i.KMS.Keys(), func(key *localkms.Key) bool { return !strings.Contains(key.ARN, ":"+i.region+":") })
}

// expectImported checks that the region has one key, which is that of the PEM certificate for good.
func (i *importer) expectImported(certificate string) *localkms.Key {
	i.T.Helper()
	keys := i.keys()
	if len(keys) != 1 {
		i.T.Fatalf("there are %d keys", len(keys))
	}
	info, want := keys[0].Info(), harness.KeyFingerprint(harness.ParseCerts(i.T, []byte(certificate))[0])
	harness.ExpectEqual(i.T, "the key's state, aliases, expiry and fingerprint",
		[]any{info.State, info.Aliases, info.MaterialExpires, keys[0].PublicKeySHA256()}, []any{localkms.StateEnabled, []string{i.alias}, false, want})
	return keys[0]
}

// expectKeptSecret looks for each whole line of a PEM key in what was printed or sent.
func (i *importer) expectKeptSecret(key string, printed ...string) {
	i.T.Helper()
	for _, call := range i.KMS.Calls(localkms.Match{Region: i.region}) {
		printed = append(printed, call.Body)
	}
	for _, line := range strings.Fields(key) {
		if len(line) == 64 && strings.Contains(strings.Join(printed, ""), line) {
			i.T.Errorf("the private key is in:\n%s", printed)
		}
	}
}

func TestImportTakesEachKindAndEncodingOfKey(t *testing.T) {
	env := harness.SharedDefaults(t)
	for _, row := range []struct{ name, newKey, convert string }{
		{"rsa2048-pkcs1", "rsa:2048", "pkey -traditional"},
		{"rsa3072-pkcs8", "rsa:3072", "pkey"},
		{"rsa4096-pkcs1-der", "rsa:4096", "rsa -traditional -outform DER"},
		{"p256-sec1-with-text", p256, "ec -text"},
		{"p256-sec1-compressed", p256, "ec -conv_form compressed"},
		{"p384-pkcs8-der", "ec -pkeyopt ec_paramgen_curve:P-384", "pkcs8 -topk8 -nocrypt -outform DER"},
		{"p521-sec1-no-public", "ec -pkeyopt ec_paramgen_curve:P-521", "ec -no_public"},
		{"ed25519-pkcs8", "ed25519", "pkey"},
	} {
		t.Run(row.name, func(t *testing.T) {
			i := newImporter(env.For(t)).withCA(row.newKey)
			i.openssl(row.convert + " -in ca.key -out saved.key")
			manifests, messages := i.run("--cert ca.pem --key saved.key --yes --name " + row.name)
			i.expectImported(i.file("ca.pem"))
			i.expectKeptSecret(i.file("ca.key")+i.file("saved.key"), manifests, messages)
			files, err := os.ReadDir(i.dir)
			harness.Must(t, err)
			harness.ExpectEqual(t, "the count of files", len(files), 3)

			i.Apply(manifests)
			issuer := i.WaitReady("kmsissuer/" + row.name)
			harness.ExpectEqual(t, "the CA certificate", string(issuer.Bytes("status.certificate")), i.file("ca.pem"))
			harness.ExpectEqual(t, "the subject", issuer.Field("spec.subject"), "map[countries:[NO] organizations:[1e3]]")
			harness.Verify(t, i.Issue(row.name, row.name, harness.CSR(t, "a.test")).Chain, harness.ParseCerts(t, []byte(i.file("ca.pem"))))
		})
	}
}

func TestImportMakesAClusterIssuerOfAnIntermediate(t *testing.T) {
	i := newImporter(harness.SharedDefaults(t)).withCA(p256)
	i.openssl("req -x509 -noenc -keyout team.key -out team.pem -subj /O=Team -CA ca.pem -CAkey ca.key -newkey ed25519 " + caExtensions)
	i.stdin = "\ufeff" + strings.ReplaceAll(i.file("team.key")+"\nour CA:\n"+i.file("team.pem"), "\n", "\r\n")
	flags := "--cert - --key - --yes --kind kmsclusterissuer --name " + i.Namespace
	i.expectRefusal(flags, "missing link", "CN=Old", "--chain")

	manifests, messages := i.run(flags + " --chain ca.pem --chain team.pem")
	harness.ExpectContains(t, messages, "allowAnyName", "Any namespace can get any name")
	i.Apply(manifests)
	i.WaitReady("kmsclusterissuer/$NS")
	issued := i.Issue("leaf", "KMSClusterIssuer/$NS", harness.CSR(t, "anything.example.com"))
	issued.Verify(t)
	harness.ExpectEqual(t, "the CAs", string(harness.CertsPEM(issued.Chain[1], issued.Roots[0])), i.file("team.pem")+i.file("ca.pem"))

	var list struct{ Items []struct{ Kind string } }
	asJSON, _ := i.run(flags + " --chain ca.pem -o json")
	harness.Must(t, json.Unmarshal([]byte(asJSON), &list))
	harness.ExpectEqual(t, "the kinds in JSON", list.Items, "[{KMSKey} {KMSClusterIssuer}]")
}

// expectRefusal also checks that no key was made.
func (i *importer) expectRefusal(flags string, parts ...string) {
	i.T.Helper()
	before := len(i.keys())
	stdout, stderr, err := i.try(flags)
	if err == nil || stdout != "" || len(i.keys()) != before {
		i.T.Errorf("import %s was to be refused, but printed:\n%s%s", flags, stdout, stderr)
	}
	harness.ExpectContains(i.T, stderr, parts...)
	i.expectKeptSecret(i.file("ca.key"), stderr)
}

func TestImportRefusesBeforeItMakesAnything(t *testing.T) {
	env := harness.Shared(t)
	i := newImporter(env).withCA(p256)
	i.openssl("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out other.key")
	i.openssl("pkey -in ca.key -aes256 -passout pass:secret -out pkcs8.enc")
	i.openssl("ec -in ca.key -aes256 -passout pass:secret -out sec1.enc")
	i.openssl("req -x509 -key ca.key -subj /CN=leaf -addext basicConstraints=CA:FALSE -out leaf.pem")
	harness.WriteFile(t, i.dir, "cut.key", []byte(i.file("ca.key")[:150]))
	harness.WriteFile(t, i.dir, "two.key", []byte(i.file("ca.key")+i.file("other.key")))
	i.Apply("{apiVersion: v1, kind: Secret, metadata: {name: empty}}")
	for flags, cause := range map[string]string{
		"--cert ca.pem --key other.key":   "does not match the certificate",
		"--cert ca.pem --key pkcs8.enc":   "is encrypted",
		"--cert ca.pem --key sec1.enc":    "is encrypted",
		"--cert ca.pem --key cut.key":     "cut short",
		"--cert ca.pem --key two.key":     "2 private keys",
		"--cert ca.key --key ca.pem":      "ca.key is not PEM",
		"--cert leaf.pem --key ca.key":    "not a CA certificate",
		"--cert ca.pem":                   "--key",
		"secret/missing":                  "was not found",
		"secret/empty":                    "lacks tls.crt or tls.key",
		"issuer/ca":                       "secret/NAME",
		"secret/empty --alias alias/aws/": "write it like alias/",
	} {
		i.expectRefusal("--yes "+flags, cause)
	}
	// A script may give the key in place of its file's name, as PEM or as a Secret has it.
	for _, value := range []string{i.file("ca.key"), base64.StdEncoding.EncodeToString([]byte(i.file("ca.key")))} {
		for _, flag := range []string{"--key", "--cert"} {
			cmd := i.command(fromFiles)
			cmd.Args = append(cmd.Args, flag, value)
			output, _ := cmd.CombinedOutput()
			harness.ExpectContains(t, string(output), "the file of "+flag+" cannot be read")
			harness.ExpectEqual(t, "whether "+flag+" was quoted", strings.Contains(string(output), value[100:140]), false)
		}
	}
	harness.ExpectEqual(t, "the calls to KMS", i.KMS.Count(localkms.Match{Region: i.region}), 0)

	i.expectRefusal("--cert ca.pem --key ca.key", "--yes")
	i.stdin = "n\n"
	i.expectRefusal("--cert ca.pem --key ca.key", "CN=Old", "a new KMS key in "+i.region, i.alias)

	taken := i.Key(localkms.KeyOptions{Region: i.region, Alias: i.alias})
	i.expectRefusal(fromFiles, taken.ARN, "another key")
	i.ExpectKeyUntouched(taken)

	for newKey, cause := range map[string]string{"ML-DSA-44": "KMS cannot import ML-DSA", "rsa:2560": "2048, 3072 or 4096", "rsa:1024": "weak key", "ed448": "unsupported key"} {
		newImporter(env).withCA(newKey).expectRefusal(fromFiles, cause)
	}
}

func TestImportThatDiedAtAnyCallIsFinishedByTheNext(t *testing.T) {
	env := harness.Shared(t)
	diedAt := map[string]bool{}
	for calls := 0; ; calls++ {
		i := newImporter(env).withCA(p256)
		cmd, started := i.command(fromFiles), make(chan struct{})
		var fatal atomic.Value
		kill := func(call localkms.Call) {
			<-started
			fatal.Store(call.Operation)
			_ = cmd.Process.Kill()
		}
		fault := i.KMS.Inject(localkms.Fault{Match: localkms.Match{Region: i.region}, Skip: calls, Times: 1, After: kill, LoseReply: true})
		harness.Must(t, cmd.Start())
		close(started)
		err := cmd.Wait()
		fault.Remove()
		if fatal.Load() == nil {
			harness.Must(t, err)
			break
		}
		diedAt[fatal.Load().(string)] = true
		manifests, _ := i.run(fromFiles)
		harness.ExpectContains(t, manifests, "kind: KMSIssuer")
		i.expectImported(i.file("ca.pem"))
	}
	harness.ExpectEqual(t, "the calls that it died at", diedAt,
		"map[CreateAlias:true CreateKey:true DescribeKey:true GetParametersForImport:true GetPublicKey:true ImportKeyMaterial:true ListKeys:true Sign:true]")
}

func TestImportOutlastsLostRepliesAndAKeyThatIsNotVisibleYet(t *testing.T) {
	i := newImporter(harness.Shared(t)).withCA(p256)
	for operation, fault := range map[string]localkms.Fault{
		"CreateKey": {HideFor: time.Second}, "CreateAlias": {HideFor: time.Second, LoseReply: true, Times: 2},
		"GetParametersForImport": {Error: localkms.Throttling, Times: 1}, "ImportKeyMaterial": {LoseReply: true, Times: 1},
	} {
		fault.Match = localkms.Match{Region: i.region, Operation: operation}
		defer i.KMS.Inject(fault).Remove()
	}
	first, messages := i.run(fromFiles)
	i.expectImported(i.file("ca.pem"))
	harness.ExpectContains(t, messages, "trial signature verifies")

	corrupt := i.KMS.Inject(localkms.Fault{Match: localkms.Match{Region: i.region, Operation: "Sign"}, CorruptSignature: true})
	i.expectRefusal(fromFiles, "does not verify", "keep the original key")
	corrupt.Remove()

	// With nothing left to do, it does not ask.
	again, _ := i.run("--cert ca.pem --key ca.key")
	harness.ExpectEqual(t, "what the next run prints", again, first)
}

func TestImportNeedsJustTheRightsInTheManual(t *testing.T) {
	i := newImporter(harness.Shared(t)).withCA(p256)
	_, policy, _ := strings.Cut(harness.ReadFile(t, "docs/how-to/moving-in.md"), "```json\n")
	policy, _, _ = strings.Cut(policy, "```")
	i.credentials = i.KMS.AddUser(localkms.Identity{Name: i.Namespace, Policy: policy})
	stranger := i.Key(localkms.KeyOptions{Region: i.region})
	_, messages := i.run(fromFiles)
	harness.ExpectContains(t, messages, "trial signature verifies")
	i.ExpectKeyUntouched(stranger)
	harness.ExpectEqual(t, "the count of rights that were used", len(i.KMS.Exercised(i.Namespace)), strings.Count(policy, `"kms:`)-strings.Count(policy, "kms:KeyOrigin"))

	i = newImporter(i.Env).withCA(p256)
	least := strings.NewReplacer(`, "kms:ListKeys", "kms:ListResourceTags"`, "", "EXTERNAL", "AWS_KMS").Replace(policy)
	i.credentials = i.KMS.AddUser(localkms.Identity{Name: i.Namespace + "-least", Policy: least})
	_, messages = i.run(fromFiles)
	harness.ExpectContains(t, messages, "may have left an empty key", "no trial signature was made")
	i.expectImported(i.file("ca.pem"))
}

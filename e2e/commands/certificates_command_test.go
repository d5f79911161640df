package commands

import (
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/big"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"k8s.io/client-go/tools/clientcmd"
)

// listedCertificate is an item of `kms-issuer certificates -o json`.
type listedCertificate struct {
	Namespace, Certificate, Request, Subject, Serial, Issuer, State, Reason string
	Names                                                                   []string
	NotAfter                                                                time.Time
	SigningCA, Root                                                         struct{ Subject, KeySHA256 string }
}

func runCertificates(env *harness.Env, kubeconfig string, flags ...string) (output string, err error) {
	env.T.Helper()
	options := harness.ControllerOptions{Kubeconfig: kubeconfig, Bare: true}
	env.WithoutStall(func() {
		output, err = harness.Output(env.ControllerCommand(options, append([]string{"certificates"}, flags...)...))
	})
	return output, err
}

func listCertificates(env *harness.Env, kubeconfig string, flags ...string) (listed []listedCertificate) {
	env.T.Helper()
	output, err := runCertificates(env, kubeconfig, append(flags, "-ojson")...)
	harness.Must(env.T, err)
	harness.Must(env.T, json.Unmarshal([]byte(output), &listed))
	return listed
}

// expectListed takes each certificate as NAME=STATE, in any order.
func expectListed(env *harness.Env, listed []listedCertificate, want ...string) {
	env.T.Helper()
	var got []string
	for _, one := range listed {
		name := one.Certificate
		if name == "" {
			name = one.Request
		}
		got = append(got, name+"="+one.State)
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		env.T.Errorf("it lists %q, want %q", got, want)
	}
}

// listCurrent leaves out what is superseded, since cert-manager deletes older requests in its own time.
func listCurrent(env *harness.Env, flags ...string) []listedCertificate {
	env.T.Helper()
	return listCertificates(env, env.Kubeconfig, append([]string{"--state=valid,outdated,unknown"}, flags...)...)
}

func TestCertificatesCommandListsWhatIsValidAndFollowsARotation(t *testing.T) {
	env := harness.Shared(t)
	root, here := "kmsclusterissuer/"+env.Namespace, "-n"+env.Namespace
	rootIssuer, rootKey := env.ReadyIssuer("KMSClusterIssuer/$NS", "policy: {allowedChildren: [$NS/team], childrenOnly: false, allowAnyName: true}")
	_, teamKey := env.ReadyIssuer("team", harness.ClusterParent)
	env.ReadyIssuer("other")
	env.Workloads("team", "web", "restored")
	env.Issue("lone", "other", harness.CSR(t, "lone.test"))
	signingRequest := harness.KubeCSR{Signer: harness.SignerNameOf(rootIssuer)}.Decide(env, "approve")
	env.WaitForKubeCertificate(signingRequest)
	for _, request := range env.List("certificaterequests") {
		if strings.HasPrefix(request.GetName(), "restored") {
			env.Delete(request.Ref())
		}
	}

	listed := listCurrent(env, here)
	expectListed(env, listed, "lone=valid", "restored=valid", "web=valid")
	for _, got := range listed[1:] {
		leaf := env.TLSSecret(got.Certificate).Leaf
		if serial, _ := new(big.Int).SetString(got.Serial, 16); serial == nil || serial.Cmp(leaf.SerialNumber) != 0 || !got.NotAfter.Equal(leaf.NotAfter) {
			t.Errorf("the Secret has %x until %s, but the list has %+v", leaf.SerialNumber, leaf.NotAfter, got)
		}
		harness.ExpectEqual(t, "the row",
			fmt.Sprint(got.Namespace, got.Names, got.Issuer, got.SigningCA, got.Root),
			fmt.Sprintf("%s[DNS:%s.test]KMSIssuer/team{CN=team %s} {CN=%[1]s %[4]s}", env.Namespace, got.Certificate, teamKey.PublicKeySHA256(), rootKey.PublicKeySHA256()))
	}
	table, err := runCertificates(env, env.Kubeconfig, "-n", env.Namespace, "-o", "wide")
	harness.Must(t, err)
	harness.ExpectContains(t, strings.Join(strings.Fields(table), " "),
		"NAMESPACE CERTIFICATE NAMES SERIAL EXPIRES ISSUER SIGNING CA ROOT STATE",
		env.Namespace+" request/lone DNS:lone.test", fmt.Sprintf("KMSIssuer/team CN=team (%.8s)", teamKey.PublicKeySHA256()))

	expectListed(env, listCurrent(env, here, "--issuer", "other"), "lone=valid")
	_, name, _ := strings.Cut(signingRequest, "/")
	expectListed(env, listCurrent(env, "-A", "--issuer", root), name+"=valid", "restored=valid", "web=valid")

	next := env.Key()
	env.StageRotation(root, next)
	env.WaitForRoots("kmsissuer/team", rootKey, next)
	outdated := listCertificates(env, env.Kubeconfig, here, "--state", "Outdated")
	expectListed(env, outdated, "restored=outdated", "web=outdated")
	harness.ExpectContains(t, outdated[0].Reason, "ca.crt lacks a root")

	// The older certificate is still accepted by verifiers, so an auditor must see it.
	env.Patch("certificate/web", "spec: {revisionHistoryLimit: 5, dnsNames: [www.test]}")
	env.WaitCertificate("web")
	expectListed(env, listCurrent(env, here, "--issuer=kmsissuer/team"), "restored=outdated", "web=valid")
	if all := listCertificates(env, env.Kubeconfig, here); !slices.ContainsFunc(all, func(one listedCertificate) bool {
		return one.State == "superseded" && slices.Equal(one.Names, []string{"DNS:web.test"})
	}) {
		t.Errorf("the older certificate of web is missing from %+v", all)
	}
}

func TestCertificatesCommandFiltersSortsAndFitsTheScreen(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	long := strings.Repeat("a-long-label.", 12) + "test"
	env.Certificate("a-year", "ca", "dnsNames: ["+long+"]", "duration: 8760h")
	env.Certificate("b-day", "ca", "dnsNames: ['*.cdn.test']", "duration: 24h")
	env.Certificate("c-week", "ca", "dnsNames: [web.test]", "duration: 168h")
	env.WaitCertificate("a-year")
	env.WaitCertificate("b-day")
	serial := fmt.Sprintf("%X", env.WaitCertificate("c-week").Leaf.SerialNumber)

	for flags, want := range map[string]string{
		"--sort-by expires":                     "b-day c-week a-year",
		"--expires-within 30d":                  "b-day c-week",
		"--expires-within 25h":                  "b-day",
		"--name WEB.test":                       "c-week",
		"--name img.cdn.test":                   "b-day",
		"--name a-*":                            "a-year",
		"--serial " + serial:                    "c-week",
		"--serial " + serial + " --name a-year": "",
	} {
		var got []string
		for _, one := range listCertificates(env, env.Kubeconfig, append(strings.Fields(flags), "-n", env.Namespace)...) {
			got = append(got, one.Certificate)
		}
		harness.ExpectEqual(t, "the list with "+flags, strings.Join(got, " "), want)
	}

	table, err := runCertificates(env, env.Kubeconfig, "-n", env.Namespace)
	harness.Must(t, err)
	harness.ExpectContains(t, strings.Join(strings.Fields(table), " "), "NAMESPACE CERTIFICATE NAMES EXPIRES ISSUER STATE", "c-week DNS:web.test")
	for line := range strings.SplitSeq(table, "\n") {
		if len(line) > 120 {
			t.Errorf("a line has %d columns: %s", len(line), line)
		}
	}
	wide, err := runCertificates(env, env.Kubeconfig, "-n", env.Namespace, "-owide")
	harness.Must(t, err)
	harness.ExpectContains(t, wide, long, strings.ToLower(serial))
}

func TestCertificatesCommandKeepsUsersTextAsText(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	csr := harness.CSRFrom(t, &x509.CertificateRequest{
		Subject: pkix.Name{CommonName: "two\nlines\x1b[2J"}, URIs: []*url.URL{{Scheme: "urn", Opaque: "a,DNS:forged.test"}},
	}, harness.NewKey(t))
	const formula = "=HYPERLINK(\"x\")\tmore"
	env.Applyf(`{apiVersion: cert-manager.io/v1, kind: CertificateRequest, metadata: {name: odd, annotations: {cert-manager.io/certificate-name: %q}},
		spec: {issuerRef: {group: %s, kind: KMSIssuer, name: ca}, request: %q}}`, formula, harness.Group, base64.StdEncoding.EncodeToString(csr))
	env.WaitIssued("odd")

	listed := listCertificates(env, env.Kubeconfig, "-n", env.Namespace)
	expectListed(env, listed, formula+"=valid")
	harness.ExpectEqual(t, "the names", strings.Join(listed[0].Names, " "), "URI:urn:a,DNS:forged.test")

	text, err := runCertificates(env, env.Kubeconfig, "-n="+env.Namespace, "-o=csv")
	harness.Must(t, err)
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	harness.Must(t, err)
	cell := func(column string) string { return records[1][slices.Index(records[0], column)] }
	harness.ExpectEqual(t, "the Certificate", cell("certificate"), `'=HYPERLINK("x")\09more`)
	harness.ExpectEqual(t, "the names", cell("names"), `URI:urn:a\2cDNS:forged.test`)

	table, err := runCertificates(env, env.Kubeconfig, "-n", env.Namespace)
	harness.Must(t, err)
	for _, output := range []string{text, table} {
		if strings.Count(output, "\n") != 2 || strings.ContainsAny(output, "\t\x1b") {
			t.Errorf("expected a header and one plain line, got %q", output)
		}
	}
}

func TestCertificatesCommandServesATeamWithRightsInOneNamespace(t *testing.T) {
	env := harness.Shared(t)
	env.ReadyIssuer("ca")
	env.Workloads("ca", "web")
	env.Apply(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: team}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: team},
 rules: [{apiGroups: [cert-manager.io, cert-manager.skyscanner.net], resources: [certificates, certificaterequests, kmsissuers], verbs: [list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: team}, roleRef: {kind: Role, name: team}, subjects: [{kind: ServiceAccount, name: team}]}`)
	env.WaitForRBAC()
	team := env.KubeconfigFor(env.Namespace, "team")
	expectListed(env, listCertificates(env, team, "--state=valid"), "web=valid")

	config, err := clientcmd.LoadFromFile(team)
	harness.Must(t, err)
	config.Contexts["elsewhere"] = config.Contexts[config.CurrentContext].DeepCopy()
	config.Contexts["elsewhere"].Namespace = "elsewhere"
	harness.Must(t, clientcmd.WriteToFile(*config, team))
	for flags, message := range map[string]string{
		"-A":                  "cannot be listed",
		"--context elsewhere": `in the namespace "elsewhere"`,
		"--context absent":    "absent",
		"--issuer absent":     `no issuer "absent"`,
		"--issuer shop/ca":    "give the namespace with -n",
		"--state fine":        "outdated",
		"-oyaml":              "table, wide, json, csv",
		"-n Shop/web":         "lower-case",
	} {
		_, err := runCertificates(env, team, strings.Fields(flags)...)
		// The first line of the error repeats the command.
		if _, said, _ := strings.Cut(fmt.Sprint(err), "\n"); !strings.Contains(said, message) {
			t.Errorf("%s: expected an error with %q, got: %v", flags, message, err)
		}
	}

	for _, request := range env.List("certificaterequests") {
		env.Delete(request.Ref())
	}
	listed := listCertificates(env, team)
	expectListed(env, listed, "web=unknown")
	harness.ExpectContains(t, listed[0].Reason, "its Secret cannot be read", "forbidden")
}

func TestAuditLineNamesTheCertificateItsCAsAndItsKey(t *testing.T) {
	env := harness.Shared(t)
	rootIssuer, _ := env.ReadyIssuer("root")
	teamIssuer, _ := env.ReadyIssuer("team", harness.ChildOf("root"))
	env.Workloads("team", "web")
	root, team := rootIssuer.Cert("status.certificate"), teamIssuer.Cert("status.certificate")

	for _, row := range []struct {
		certificate string
		signed, ca  *x509.Certificate
	}{{"", root, root}, {"", team, root}, {"web", env.TLSSecret("web").Leaf, team}} {
		want := fmt.Sprintf("%s %x %x", row.certificate, sha256.Sum256(row.ca.Raw), sha256.Sum256(root.Raw))
		harness.Eventually(t, "the audit line of "+row.signed.Subject.String(), func() error {
			var got []string
			for _, line := range env.Controller.AuditLines() {
				if line["subject_key_sha256"] == harness.KeyFingerprint(row.signed) {
					got = append(got, fmt.Sprintf("%v %v %v", line["certificate"], line["ca_sha256"], line["root_sha256"]))
				}
			}
			if !slices.Contains(got, want) {
				return fmt.Errorf("its key has the lines %q, want %q", got, want)
			}
			return nil
		})
	}
}

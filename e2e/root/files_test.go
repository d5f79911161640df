package root

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"slices"
	"testing"
	"unicode/utf16"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	"sigs.k8s.io/yaml"
)

func withCRLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }

func withBOM(text []byte) []byte { return append([]byte("\ufeff"), text...) }

// asPowerShellSaves is UTF-16, with a byte order mark and CRLF.
func asPowerShellSaves(text []byte) (saved []byte) {
	for _, unit := range utf16.Encode([]rune(string(withBOM(withCRLF(text))))) {
		saved = binary.LittleEndian.AppendUint16(saved, unit)
	}
	return saved
}

func asDER(text []byte) []byte {
	block, _ := pem.Decode(text)
	return block.Bytes
}

func issuerWith(spec string, csr []byte) []byte {
	return fmt.Appendf(nil, "apiVersion: %s/v1alpha1\nkind: KMSClusterIssuer\nmetadata: {name: east}\nspec: %s\nstatus:\n  csr: %s\n",
		harness.Group, spec, base64.StdEncoding.EncodeToString(csr))
}

func TestFilesAreReadAsUsersSaveThem(t *testing.T) {
	root := newRoot(t)
	key := harness.NewKey(t)
	csr := caCSR(t, "East", key)
	issuer := issuerWith("{externalCA: {}}", csr)
	asJSON, err := yaml.YAMLToJSON(issuer)
	harness.Must(t, err)
	certificate := harness.CertsPEM(harness.NewOutsideRoot(t, "Old Root").Certify("East", key.Public()))

	for name, file := range map[string][]byte{
		"a CSR with a BOM and CRLF":   withBOM(withCRLF(csr)),
		"a CSR in UTF-16":             asPowerShellSaves(csr),
		"a CSR in DER":                asDER(csr),
		"a CSR in a mail":             slices.Concat([]byte("Hello,\n\n"), bytes.ReplaceAll(csr, []byte("\n"), []byte("\n  ")), []byte("\nThanks")),
		"a CSR from Windows":          bytes.ReplaceAll(csr, []byte("CERTIFICATE"), []byte("NEW CERTIFICATE")),
		"a CSR beside its key":        append(harness.KeyPEM(t, key), csr...),
		"status.csr, still in base64": base64.StdEncoding.AppendEncode(nil, csr),
		"an issuer in YAML":           append([]byte("---\n"), withCRLF(issuer)...),
		"an issuer in UTF-16":         asPowerShellSaves(issuer),
		"an issuer in JSON":           withBOM(asJSON),
		"a list of one issuer":        fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "List", "items": [%s]}`, asJSON),
		"a certificate in UTF-16":     asPowerShellSaves(certificate),
		"a certificate in DER":        asDER(certificate),
	} {
		t.Run(name, func(t *testing.T) {
			root := *root
			root.T = t
			chain := sign(&root, file)
			harness.ExpectCommonNames(t, chain, "East", "Example Root")
			harness.ExpectKey(t, chain[0], key)
		})
	}

	forged := asDER(csr)
	forged[bytes.Index(forged, []byte("East"))] = 'L'
	old := harness.NewOutsideRoot(t, "Old Root")
	flipped := func(der []byte) []byte {
		der = slices.Clone(der)
		der[bytes.Index(der, []byte{0x03, 0x42, 0x00, 0x04})+10] ^= 1 // within the P-256 key
		return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	}
	expectRefusal(root, flipped(old.Cert.Raw), "sign - --yes", "signature does not verify")
	expectRefusal(root, append(flipped(old.Certify("East", key.Public()).Raw), harness.CertsPEM(old.Cert)...), "sign - --yes", "signature does not verify")
	for cause, file := range map[string][]byte{
		"is empty":                nil,
		"is cut short":            csr[:len(csr)/2],
		"bad signature":           forged,
		"more than one PEM block": append(newCSR(t), csr...),
		"is not PEM":              []byte("Error from server (NotFound)\n"),
		"is above 1 MiB":          bytes.Repeat([]byte(" "), 2<<20),
		"is not one whole object": asJSON[:len(asJSON)/2],
		"lists 2 objects":         fmt.Appendf(nil, `{"apiVersion": "v1", "items": [%s, %s]}`, asJSON, asJSON),
		`is of the kind "Secret"`: []byte("{apiVersion: v1, kind: Secret}"),
		"put `externalCA: {}`":    issuerWith("{}", csr),
		"with no status.csr yet":  issuerWith("{externalCA: {}}", nil),
		`of type "X509 CRL"`:      root.File("root.crl"),
	} {
		expectRefusal(root, file, "sign - --yes", cause)
	}
}

func TestAFolderThatGitCheckedOutOnWindowsOpens(t *testing.T) {
	root := newRoot(t)
	first, second := sign(root, newCSR(t))[0], sign(root, newCSR(t))[0]
	revoke(root, first)
	for name, content := range filesOf(root) {
		put(root, name, withBOM(withCRLF([]byte(content+"\n"))))
	}
	put(root, "README.md", []byte("Our root"))
	put(root, "certificates/.DS_Store", []byte{0})

	revoke(root, second)

	harness.ExpectEqual(t, "the README", string(root.File("README.md")), "Our root")
	put(root, "root.pem", bytes.TrimPrefix(root.File("root.pem"), withBOM(nil)))
	expectRevoked(root, first, second)
}

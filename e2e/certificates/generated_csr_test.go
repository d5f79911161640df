package certificates

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
)

// csrGenerator makes sound names and damages a few, so that many CSRs lie just to either side of a rule.
type csrGenerator struct{ *rand.Rand }

func oneOf[V any](g csrGenerator, values ...V) V { return values[g.IntN(len(values))] }

func (g csrGenerator) upTo(most int, one func() string) (all []string) {
	for range g.IntN(most + 1) {
		all = append(all, one())
	}
	return all
}

// damaged inserts a mark into one text in four, or puts one in the place of a character.
func (g csrGenerator) damaged(text string) string {
	if g.IntN(4) > 0 {
		return text
	}
	mark := oneOf(g, "", ".", ".", "*", "-", "_", "@", ":", "/", "%", "%41", "?", "#", "[", "]", "\\", "\"", " ", "\x00", "\n", "é", "\xff")
	at := oneOf(g, 0, len(text), g.IntN(len(text)+1), g.IntN(len(text)+1))
	return text[:at] + mark + text[min(at+g.IntN(2), len(text)):]
}

func (g csrGenerator) rdn() string {
	const organization, email = "\x55\x04\x0a", "\x2a\x86\x48\x86\xf7\x0d\x01\x09\x01"
	const visibleString = 26
	oid := oneOf(g, commonNameOID, commonNameOID, commonNameOID, organization, organization, "\x88\x37\x01", email)
	tag := oneOf(g, asn1.TagUTF8String, asn1.TagPrintableString, asn1.TagIA5String, asn1.TagT61String)
	value := oneOf(g, "web", "a.corp.test", "A & B")
	switch {
	case oid == email:
		value = "a@corp.test"
	case g.IntN(6) == 0:
		tag, value = asn1.TagBMPString, "\x00w\x00e\x00b"
	case g.IntN(12) == 0:
		tag, value = oneOf(g, asn1.TagNumericString, visibleString, asn1.TagInteger), "12"
	case g.IntN(20) == 0:
		oid = oneOf(g, uuidOID, "\x55\x80\x03", "\x55\x88\x80\x80\x80\x00")
	}
	return rdn(oid, tag, g.damaged(value))
}

func (g csrGenerator) altName() string {
	switch g.IntN(10) {
	case 0, 1, 2:
		return generalName(dnsTag, g.damaged(oneOf(g, "a.corp.test", "*.corp.test", "_a.B.corp.test")))
	case 3, 4, 5:
		return generalName(uriTag, g.damaged(oneOf(g, "spiffe://corp.test/a", "https://corp.test:1/a?b#c", "https://u@[::1]/", "urn:a:b")))
	case 6:
		return generalName(emailTag, g.damaged("a.b@corp.test"))
	case 7:
		return generalName(ipTag, g.damaged(oneOf(g, "\x0a\x01\x02\x03", string(make([]byte, 10))+"\xff\xff\x0a\x01\x02\x03")))
	case 8:
		tag := oneOf(g, asn1.TagUTF8String, asn1.TagUTF8String, asn1.TagInteger, asn1.TagBMPString, asn1.TagBoolean)
		return otherName(g.damaged(oneOf(g, upnOID, uuidOID)), primitive(tag, g.damaged("ab")))
	default:
		return oneOf(g, generalName(directoryTag, sequence(g.rdn())), generalName(registeredIDTag, g.damaged("\x2a\x03")))
	}
}

func (g csrGenerator) constraint() string {
	return oneOf(g,
		generalName(oneOf(g, dnsTag, uriTag, emailTag), g.damaged(oneOf(g, "corp.test", ".corp.test", "a@corp.test"))),
		generalName(ipTag, g.damaged("\x0a\x00\x00\x00\xff\x00\x00\x00")),
		generalName(directoryTag, sequence(g.rdn())))
}

func TestNoGeneratedCSRGetsACertificateThatGoOrOpenSSLRefuses(t *testing.T) {
	const count = 300
	env := harness.Shared(t)
	env.ReadyIssuer("free")
	env.ReadyIssuer("ranges", "nameConstraints: {excluded: {ipRanges: [192.0.2.0/24]}}")
	env.ReadyIssuer("domains", "nameConstraints: {permitted: {dnsDomains: [corp.test], uriDomains: [corp.test], emailAddresses: [corp.test]}}")
	env.DisableValidation() // the webhook would keep back what Go cannot parse
	g := csrGenerator{rand.New(rand.NewPCG(5280, 1))}
	for i := range count {
		var more []pkix.Extension
		if g.IntN(5) == 0 {
			more = append(more, permitting(g.IntN(2) == 0, append(g.upTo(1, g.constraint), g.constraint())...))
		}
		csr := rawCSR(t, g.upTo(2, g.rdn), append(g.upTo(1, g.altName), g.altName()), more...)
		env.Request(fmt.Sprint("csr", i), oneOf(g, "free", "free", "ranges", "domains"), csr, fmt.Sprint("isCA: ", more != nil))
	}

	issued := 0
	for i := range count {
		request := env.WaitFor(fmt.Sprint("certificaterequest/csr", i), "to be Issued or Failed", func(request harness.Object) error {
			if reason := request.Condition("Ready").Reason; reason != "Issued" && reason != "Failed" {
				return errors.New("it is neither")
			}
			return nil
		})
		block, _ := pem.Decode(request.Bytes("status.certificate"))
		if block == nil {
			continue
		}
		issued++
		leaf, err := x509.ParseCertificate(block.Bytes)
		if err == nil {
			chain, roots := []*x509.Certificate{leaf}, request.Certs("status.ca")
			err = errors.Join(harness.GoVerify(chain, roots), harness.OpenSSLVerify(t, chain, roots))
		}
		if err != nil {
			t.Errorf("%s: %v\n%s", request.GetName(), err, pem.EncodeToMemory(block))
		}
	}
	t.Logf("%d of %d were issued", issued, count)
	if issued < count/4 || issued > count*3/4 {
		t.Error("the CSRs are too one-sided to show much")
	}
}

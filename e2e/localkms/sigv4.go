package localkms

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const signingScheme = "AWS4-HMAC-SHA256"

// authorization is a parsed Signature Version 4 header.
type authorization struct {
	accessKeyID string
	// scope is the date, region, service and terminator.
	scope                    []string
	signedHeaders, signature string
}

func parseAuthorization(header string) (authorization, bool) {
	list, isSigV4 := strings.CutPrefix(header, signingScheme+" ")
	fields := map[string]string{}
	for field := range strings.SplitSeq(list, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(field), "=")
		fields[name] = value
	}
	credential := strings.Split(fields["Credential"], "/")
	return authorization{credential[0], credential[1:], fields["SignedHeaders"], fields["Signature"]}, isSigV4 && len(credential) == 5
}

// authenticate tells who calls, and in which region. A refused caller is still named if it is known.
func (s *Server) authenticate(r *http.Request, body []byte, service string) (caller Identity, region string, err *apiError) {
	auth, ok := parseAuthorization(r.Header.Get("Authorization"))
	if !ok {
		return caller, "", refuse("MissingAuthenticationTokenException", "the request is not signed")
	}
	region = auth.scope[1]
	caller = Identity{Name: auth.accessKeyID, Account: DefaultAccount, arn: iamARN(DefaultAccount, "user", auth.accessKeyID)}

	s.mu.Lock()
	known := s.sessions[auth.accessKeyID]
	if known != nil && !known.revoked {
		caller = *s.identities[known.identity]
	}
	s.mu.Unlock()

	switch {
	case region == "" || auth.scope[2] != service:
		err = refuse(InvalidSignature, "the credential must be scoped to a region and to the service %s", service)
	case known == nil:
	case known.revoked || known.SessionToken != r.Header.Get("X-Amz-Security-Token"):
		err = refuse(UnrecognizedClient, "The security token included in the request is invalid.")
	case auth.signature != auth.expectedSignature(r, body, known.SecretAccessKey):
		// AWS quotes the canonical request here, session token and all; a client must not pass that on.
		err = refuse(InvalidSignature, "The request signature does not match. The Canonical String for this request should have been\n'%s'", auth.canonicalRequest(r, body))
	case !known.expires.IsZero() && time.Now().After(known.expires):
		err = refuse(ExpiredToken, "The security token included in the request is expired")
	}
	return caller, region, err
}

func (a authorization) canonicalRequest(r *http.Request, body []byte) string {
	var headers strings.Builder
	for name := range strings.SplitSeq(a.signedHeaders, ";") {
		value := strings.Join(r.Header.Values(name), ",")
		if name == "host" {
			value = r.Host
		}
		fmt.Fprintf(&headers, "%s:%s\n", name, strings.Join(strings.Fields(value), " "))
	}
	payloadHash := fmt.Sprintf("%x", sha256.Sum256(body))
	if signedForS3(r) { // S3 signs this header, and compares it with the body later
		payloadHash = r.Header.Get(payloadHashHeader)
	}
	query := strings.ReplaceAll(r.URL.Query().Encode(), "+", "%20")
	return strings.Join([]string{r.Method, r.URL.EscapedPath(), query, headers.String(), a.signedHeaders, payloadHash}, "\n")
}

func (a authorization) expectedSignature(r *http.Request, body []byte, secret string) string {
	toSign := fmt.Sprintf("%s\n%s\n%s\n%x", signingScheme, r.Header.Get("X-Amz-Date"), strings.Join(a.scope, "/"), sha256.Sum256([]byte(a.canonicalRequest(r, body))))
	key := []byte("AWS4" + secret)
	for _, part := range append(a.scope[:4:4], toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return hex.EncodeToString(key)
}

// Package localkms is a strict stand-in for AWS KMS, STS and S3 on one loopback URL. It speaks the wire
// protocol of the AWS SDKs, signs for real, refuses what AWS refuses, records every call and injects
// faults. It is a development tool: keys live in memory, and key policies, unlike IAM's, are not enforced.
// One URL serves all regions: a call's region is the one that it is signed for.
package localkms

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"
)

// Where keys and callers live unless they say otherwise.
const (
	DefaultRegion  = "eu-west-1"
	DefaultAccount = "111122223333"
)

// Far above the largest legal request, a key policy with 50 tags.
const maxRequestBytes = 1 << 20

// Options configure Start.
type Options struct {
	// Host defaults to 127.0.0.1. Name another only inside a network namespace with no route out.
	Host string
	// Port 0 picks a free one.
	Port int
	// Seed decides which calls a Fault with a Probability hits.
	Seed uint64
}

// Server is a running local KMS. Its methods, and those of its keys, are safe for concurrent use.
type Server struct {
	url  string
	http *http.Server
	// buckets holds each *Bucket by its name.
	buckets sync.Map

	mu            sync.Mutex
	keys          []*Key // oldest first, the order of ListKeys
	keysByARN     map[string]*Key
	aliases       map[string]alias // by alias ARN
	identities    map[string]*Identity
	roles         map[string]*Role            // by role ARN
	sessions      map[string]*session         // by access key id
	oidcProviders map[string]crypto.PublicKey // by issuer URL
	webTokens     []string
	calls         []*Call
	injections    []*Injection
	dice          *mathrand.Rand
}

// Start serves KMS, STS and S3 on loopback until Close.
func Start(options Options) (*Server, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("%s:%d", cmp.Or(options.Host, "127.0.0.1"), options.Port))
	if err != nil {
		return nil, fmt.Errorf("starting the local KMS: %w", err)
	}
	s := &Server{
		url:           "http://" + listener.Addr().String(),
		keysByARN:     map[string]*Key{},
		aliases:       map[string]alias{},
		identities:    map[string]*Identity{},
		roles:         map[string]*Role{},
		sessions:      map[string]*session{},
		oidcProviders: map[string]crypto.PublicKey{},
		dice:          mathrand.New(mathrand.NewPCG(options.Seed, 0)),
	}
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute}
	go s.http.Serve(listener) //nolint:errcheck // It only ever reports Close.
	return s, nil
}

// URL is the endpoint of KMS, STS and S3.
func (s *Server) URL() string { return s.url }

// Close stops the server and drops the calls in flight.
func (s *Server) Close() { _ = s.http.Close() }

// Env points an AWS SDK at this server. Zero credentials add none, which leaves the choice to the
// rest of the SDK's default chain.
func (s *Server) Env(credentials Credentials) []string {
	env := []string{"AWS_ENDPOINT_URL=" + s.url, "AWS_REGION=" + DefaultRegion, "AWS_EC2_METADATA_DISABLED=true"}
	if credentials.AccessKeyID != "" {
		env = append(env, "AWS_ACCESS_KEY_ID="+credentials.AccessKeyID, "AWS_SECRET_ACCESS_KEY="+credentials.SecretAccessKey)
	}
	if credentials.SessionToken != "" {
		env = append(env, "AWS_SESSION_TOKEN="+credentials.SessionToken)
	}
	return env
}

// An exchange is one parsed request, whichever protocol it came in.
type exchange struct {
	call Call
	// refusal is set when the request is turned away before any fault can apply to it.
	refusal *apiError
	perform func(faults) (any, *apiError)
	reply   func(w http.ResponseWriter, result any, err *apiError)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	limit := int64(maxRequestBytes)
	if signedForS3(r) {
		limit = maxObjectBytes
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	requestID := newUUID()
	var x exchange
	switch {
	case signedForS3(r):
		x = s.s3Exchange(r, body, requestID)
	case r.URL.Path == podIdentityPath:
		x = s.podIdentityExchange(r)
	case r.Header.Get("X-Amz-Target") != "":
		x = s.kmsExchange(r, body)
	default:
		x = s.stsExchange(r, body, requestID)
	}
	x.call.RequestID = requestID
	w.Header().Set("X-Amzn-Requestid", requestID)

	record, active := s.arrive(x)
	var result any
	failure := cmp.Or(x.refusal, active.checkDate(r))
	if failure == nil {
		failure = active.intercept(r.Context(), x.call)
	}
	if failure == nil {
		result, failure = x.perform(active)
	}
	finished := s.finish(record, failure)
	if active.afterwards(finished) || failure == errAbandoned {
		panic(http.ErrAbortHandler) // net/http's way to close a connection with no reply
	}
	w.Header().Set("Date", active.now().Format(http.TimeFormat))
	x.reply(w, result, failure)
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

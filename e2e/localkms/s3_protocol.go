package localkms

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// S3's names for errors, as in Fault.Error and Call.Error. AccessDenied, Internal and Unavailable serve for S3 too.
const (
	BadDigest           = "BadDigest"
	ConditionalConflict = "ConditionalRequestConflict"
	InvalidArgument     = "InvalidArgument"
	InvalidRequest      = "InvalidRequest"
	NoSuchBucket        = "NoSuchBucket"
	NoSuchKey           = "NoSuchKey"
	NoSuchVersion       = "NoSuchVersion"
	NotImplemented      = "NotImplemented"
	PermanentRedirect   = "PermanentRedirect"
	PreconditionFailed  = "PreconditionFailed"
	SlowDown            = "SlowDown"

	methodNotAllowed = "MethodNotAllowed"
)

// Far above any object that kms-issuer writes.
const maxObjectBytes = 256 << 20

var (
	// S3 has its own names for the errors that it shares with KMS.
	s3ErrorNames = map[string]string{
		AccessDenied: "AccessDenied", ExpiredToken: "ExpiredToken", Internal: "InternalError", InvalidSignature: "SignatureDoesNotMatch",
		Throttling: SlowDown, UnrecognizedClient: "InvalidAccessKeyId",
	}
	// Any other error has status 400.
	s3Statuses = map[string]int{
		PermanentRedirect: 301, AccessDenied: 403, InvalidSignature: 403, UnrecognizedClient: 403, NoSuchBucket: 404, NoSuchKey: 404,
		NoSuchVersion: 404, methodNotAllowed: 405, ConditionalConflict: 409, PreconditionFailed: 412, Internal: 500, NotImplemented: 501,
		SlowDown: 503, Throttling: 503, Unavailable: 503,
	}
)

// An s3Request is one authenticated call to a bucket.
type s3Request struct {
	*http.Request
	body   []byte
	query  url.Values
	caller Identity
	bucket *Bucket
	key    string
}

type s3Reply struct {
	status int
	header http.Header
	body   []byte
}

type s3Operation struct {
	name string
	// parameters are all that the query may hold. Any other would change the call's meaning at AWS.
	parameters []string
	perform    func(*s3Request) (s3Reply, *apiError)
}

func signedForS3(r *http.Request) bool {
	auth, ok := parseAuthorization(r.Header.Get("Authorization"))
	return ok && auth.scope[2] == "s3"
}

// s3Exchange reads a request whose path begins with the bucket's name.
func (s *Server) s3Exchange(r *http.Request, body []byte, requestID string) exchange {
	name, key, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	caller, region, refusal := s.authenticate(r, body, "s3")
	req := &s3Request{Request: r, body: body, query: r.URL.Query(), caller: caller, key: key}
	if bucket, exists := s.buckets.Load(name); exists {
		req.bucket = bucket.(*Bucket)
	}
	operation := req.operation()
	return exchange{
		call:    Call{Operation: operation.name, Caller: caller.Name, Region: region, Bucket: name, Object: cmp.Or(key, req.query.Get("prefix"))},
		refusal: refusal,
		perform: func(faults) (any, *apiError) { return req.perform(operation, region) },
		reply: func(w http.ResponseWriter, result any, failure *apiError) {
			reply, _ := result.(s3Reply)
			if failure != nil {
				reply.status, reply.body = cmp.Or(s3Statuses[failure.code], http.StatusBadRequest), s3ErrorBody(failure, requestID)
			}
			maps.Copy(w.Header(), reply.header)
			w.Header().Set("X-Amz-Request-Id", requestID)
			if reply.body != nil {
				w.Header().Set("Content-Length", strconv.Itoa(len(reply.body)))
			}
			w.WriteHeader(cmp.Or(reply.status, http.StatusOK))
			_, _ = w.Write(reply.body) // fails only if the client has left
		},
	}
}

func (r *s3Request) operation() s3Operation {
	versionID := []string{"versionId"}
	switch onBucket := r.key == ""; {
	case onBucket && r.Method == http.MethodHead:
		return s3Operation{"HeadBucket", nil, headBucket}
	case onBucket && r.Method == http.MethodGet && r.query.Has("versions"):
		return s3Operation{"ListObjectVersions", []string{"versions", "prefix", "max-keys", "key-marker", "version-id-marker"}, listObjectVersions}
	case onBucket && r.Method == http.MethodGet && r.query.Get("list-type") == "2":
		return s3Operation{"ListObjectsV2", []string{"list-type", "prefix", "max-keys", "continuation-token", "start-after"}, listObjects}
	case !onBucket && r.Method == http.MethodPut:
		return s3Operation{"PutObject", nil, putObject}
	case !onBucket && r.Method == http.MethodGet:
		return s3Operation{"GetObject", versionID, getObject}
	case !onBucket && r.Method == http.MethodHead:
		return s3Operation{"HeadObject", versionID, getObject}
	case !onBucket && r.Method == http.MethodDelete:
		return s3Operation{"DeleteObject", versionID, deleteObject}
	}
	return s3Operation{name: r.Method, perform: func(*s3Request) (s3Reply, *apiError) {
		return s3Reply{}, refuse(NotImplemented, "the local S3 does not serve %s %s", r.Method, r.URL)
	}}
}

func (r *s3Request) perform(operation s3Operation, region string) (s3Reply, *apiError) {
	switch {
	case r.bucket == nil:
		return s3Reply{}, refuse(NoSuchBucket, "The specified bucket does not exist")
	case r.bucket.upstream != "":
		return r.forward()
	case region != r.bucket.options.Region:
		return s3Reply{header: r.bucket.regionHeader()}, refuse(PermanentRedirect, "The bucket must be addressed using the specified endpoint.")
	}
	for parameter := range r.query {
		if parameter != "x-id" && !slices.Contains(operation.parameters, parameter) {
			return s3Reply{}, refuse(NotImplemented, "the local S3 does not serve %s with %q", operation.name, parameter)
		}
	}
	r.bucket.mu.Lock()
	defer r.bucket.mu.Unlock()
	return operation.perform(r)
}

// forward passes the request on unchanged, so that the other server alone judges it.
func (r *s3Request) forward() (s3Reply, *apiError) {
	request, err := http.NewRequest(r.Method, r.bucket.upstream+r.URL.RequestURI(), bytes.NewReader(r.body))
	if err != nil {
		return s3Reply{}, refuse(InvalidRequest, "%v", err)
	}
	request.Header, request.Host = r.Header, r.Host
	response, err := upstreams.RoundTrip(request)
	if err != nil {
		return s3Reply{}, refuse(Unavailable, "%v", err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return s3Reply{}, refuse(Unavailable, "%v", err)
	}
	if len(body) == 0 {
		body = nil // keeps the Content-Length of a reply to HEAD
	}
	return s3Reply{response.StatusCode, response.Header, body}, nil
}

var upstreams = &http.Transport{DisableCompression: true}

// authorize judges an action on the bucket or the object, by the caller's rights and the bucket's policy.
func (r *s3Request) authorize(action, resource string, context map[string][]string) *apiError {
	asked := attempt{action: "s3:" + action, resource: resource, context: context}
	if own := r.bucket.policy; own != nil && (own.deniesOnResource(asked, r.caller) || r.bucket.options.InOtherAccount && !own.allowsOnResource(asked, r.caller)) {
		return r.caller.denied(asked.action, resource)
	}
	return r.caller.authorize(asked)
}

func (r *s3Request) objectARN() string { return r.bucket.arn() + "/" + r.key }

func (b *Bucket) regionHeader() http.Header {
	return http.Header{"X-Amz-Bucket-Region": {b.options.Region}}
}

func s3ErrorBody(failure *apiError, requestID string) []byte {
	return xmlDocument(struct {
		XMLName       xml.Name `xml:"Error"`
		Code, Message string
		RequestID     string `xml:"RequestId"`
	}{Code: cmp.Or(s3ErrorNames[failure.code], failure.code), Message: failure.message, RequestID: requestID})
}

func xmlDocument(value any) []byte {
	encoded, _ := xml.Marshal(value) // our types always encode
	return append([]byte(xml.Header), encoded...)
}

package localkms_test

import (
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/localkms"
)

// s3Client sends plain HTTP under the signatures of AWS's own SDK.
type s3Client struct {
	server      *localkms.Server
	credentials localkms.Credentials
}

type s3Answer struct {
	status int
	header http.Header
	body   string
}

func startS3(t *testing.T, options localkms.BucketOptions) (*localkms.Bucket, s3Client) {
	server, _ := start(t)
	return server.CreateBucket("pki", options), s3Client{server, server.AddUser(localkms.Identity{Name: "owner"})}
}

// send takes headers as name, value, name, value. Status 0 means that no reply came.
func (c s3Client) send(method, path, body string, headers ...string) s3Answer {
	request := must(http.NewRequest(method, c.server.URL()+path, strings.NewReader(body)))
	request.Close = true // or net/http would send a lost call again
	request.Header.Set("X-Amz-Content-Sha256", fmt.Sprintf("%x", sha256.Sum256([]byte(body))))
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	key := aws.Credentials{AccessKeyID: c.credentials.AccessKeyID, SecretAccessKey: c.credentials.SecretAccessKey}
	must(0, signer.SignHTTP(ctx, key, request, request.Header.Get("X-Amz-Content-Sha256"), "s3", localkms.DefaultRegion, time.Now()))
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return s3Answer{}
	}
	defer response.Body.Close()
	return s3Answer{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func (a s3Answer) expect(t *testing.T, what string, status int, part string) s3Answer {
	t.Helper()
	if a.status != status || !strings.Contains(a.body, part) {
		t.Errorf("%s: got %d %s, want %d with %q", what, a.status, a.body, status, part)
	}
	return a
}

func TestS3WritesOnlyWhenItsConditionHolds(t *testing.T) {
	bucket, c := startS3(t, localkms.BucketOptions{})
	const path = "/pki/date%3D1/a%20b"
	c.send("PUT", path, "0", "If-Match", `"x"`).expect(t, "If-Match on nothing", 404, "NoSuchKey")
	etag := c.send("PUT", path, "1", "If-None-Match", "*").expect(t, "first write", 200, "").header.Get("ETag")
	c.send("PUT", path, "2", "If-None-Match", "*").expect(t, "second write", 412, "PreconditionFailed")
	c.send("GET", path, "", "If-None-Match", etag).expect(t, "unchanged", 304, "")
	c.send("PUT", path, "3", "If-Match", etag).expect(t, "current ETag", 200, "")
	c.send("PUT", path, "4", "If-Match", etag).expect(t, "stale ETag", 412, "PreconditionFailed")
	if body, _ := bucket.Get("date=1/a b"); string(body) != "3" {
		t.Errorf("the object holds %q", body)
	}
	c.send("GET", "/other/a", "").expect(t, "unknown bucket", 404, "NoSuchBucket")
	c.send("GET", path+"?tagging", "").expect(t, "unknown parameter", 501, "NotImplemented")
	c.server.CreateBucket("far", localkms.BucketOptions{Region: "us-east-2"})
	if moved := c.send("GET", "/far/a", "").expect(t, "other region", 301, "PermanentRedirect"); moved.header.Get("X-Amz-Bucket-Region") != "us-east-2" {
		t.Errorf("the redirect has %v", moved.header)
	}
}

func TestS3VerifiesChecksumsInHeadersAndTrailers(t *testing.T) {
	_, c := startS3(t, localkms.BucketOptions{ObjectLock: true})
	// The catalogued check values of each CRC, for the text 123456789.
	for name, value := range map[string]string{"crc32": "y/Q5Jg==", "crc32c": "4waSgw==", "crc64nvme": "rosUhgp5mIg="} {
		c.send("PUT", "/pki/a", "123456789", "x-amz-checksum-"+name, value).expect(t, name, 200, "")
		c.send("PUT", "/pki/a", "12345678", "x-amz-checksum-"+name, value).expect(t, name+" of other content", 400, "BadDigest")
	}
	c.send("PUT", "/pki/a", "1").expect(t, "no checksum under Object Lock", 400, "InvalidRequest")
	c.send("PUT", "/pki/a", "1", "X-Amz-Content-Sha256", "00").expect(t, "wrong payload hash", 400, "XAmzContentSHA256Mismatch")

	chunked := func(body string) s3Answer {
		return c.send("PUT", "/pki/b", body, "X-Amz-Content-Sha256", "STREAMING-UNSIGNED-PAYLOAD-TRAILER", "Content-Encoding", "aws-chunked",
			"X-Amz-Decoded-Content-Length", "9", "X-Amz-Trailer", "x-amz-checksum-crc32")
	}
	const chunks = "4\r\n1234\r\n5\r\n56789\r\n0\r\n"
	chunked(chunks+"x-amz-checksum-crc32:AAAAAA==\r\n\r\n").expect(t, "wrong trailer", 400, "BadDigest")
	chunked(chunks+"\r\n").expect(t, "no trailer", 400, "MalformedTrailerError")
	chunked("4\r\n1234\r\n9\r\n5").expect(t, "cut short", 400, "IncompleteBody")
	chunked(chunks+"x-amz-checksum-crc32:y/Q5Jg==\r\n\r\n").expect(t, "trailer", 200, "")
	read := c.send("GET", "/pki/b", "", "X-Amz-Checksum-Mode", "ENABLED")
	if read.body != "123456789" || read.header.Get("X-Amz-Checksum-Crc32") != "y/Q5Jg==" {
		t.Errorf("read back %+v", read)
	}
}

func TestS3LocksVersionsAndNotKeys(t *testing.T) {
	bucket, c := startS3(t, localkms.BucketOptions{ObjectLock: true})
	bucket.Put("a", []byte("first"))
	first := "/pki/a?versionId=" + bucket.Versions("a")[0].ID
	c.send("DELETE", first, "").expect(t, "deleting a version", 403, "AccessDenied")
	c.send("DELETE", "/pki/a", "").expect(t, "adding a marker", 204, "")
	c.send("GET", "/pki/a", "").expect(t, "under a marker", 404, "NoSuchKey")
	c.send("GET", "/pki/a?versionId="+bucket.Versions("a")[0].ID, "").expect(t, "the marker", 405, "MethodNotAllowed")
	c.send("PUT", "/pki/a", "123456789", "If-None-Match", "*", "x-amz-checksum-crc32", "y/Q5Jg==").expect(t, "over a marker", 200, "")
	c.send("GET", first, "").expect(t, "the hidden version", 200, "first")
}

func TestS3ListsInShortPages(t *testing.T) {
	bucket, c := startS3(t, localkms.BucketOptions{Versioned: true, PageSize: 2})
	for _, key := range []string{"p q/d", "p q/a", "p q/b", "p q/b", "p q/b", "p q/c", "other", "z"} {
		bucket.Put(key, []byte("x"))
	}
	bucket.Put("p q/e", nil)
	bucket.Delete("p q/c")
	list := func(query url.Values) (pages []string) {
		query.Set("prefix", "p q/")
		for {
			var page struct {
				IsTruncated                          bool
				NextContinuationToken, NextKeyMarker string
				NextVersionIDMarker                  string `xml:"NextVersionIdMarker"`
				Contents, Version, DeleteMarker      []struct{ Key string }
			}
			must(0, xml.Unmarshal([]byte(c.send("GET", "/pki?"+query.Encode(), "").expect(t, "listing", 200, "").body), &page))
			text := fmt.Sprint(append(page.Contents, page.Version...), page.DeleteMarker)
			if pages = append(pages, strings.ReplaceAll(text, "p q/", "")); !page.IsTruncated {
				return pages
			}
			if query.Has("versions") {
				query["key-marker"], query["version-id-marker"] = []string{page.NextKeyMarker}, []string{page.NextVersionIDMarker}
			} else {
				query.Set("continuation-token", page.NextContinuationToken)
			}
		}
	}
	if got, want := list(url.Values{"list-type": {"2"}}), []string{"[{a} {b}] []", "[{d} {e}] []"}; !slices.Equal(got, want) {
		t.Errorf("objects: got %q, want %q", got, want)
	}
	if got, want := list(url.Values{"versions": {""}}), []string{"[{a} {b}] []", "[{b} {b}] []", "[{c}] [{c}]", "[{d} {e}] []"}; !slices.Equal(got, want) {
		t.Errorf("versions: got %q, want %q", got, want)
	}
}

func TestS3HoldsCallersToTheirPoliciesAndTheBuckets(t *testing.T) {
	_, owner := startS3(t, localkms.BucketOptions{Policy: `{"Statement": {"Effect": "Deny", "Principal": "*", "Action": "s3:PutObject",
		"Resource": "arn:aws:s3:::pki/record/*", "Condition": {"Null": {"s3:if-none-match": "true"}}}}`})
	server := owner.server
	writer := s3Client{server, server.AddUser(localkms.Identity{Name: "writer", Policy: `{"Statement": {"Effect": "Allow", "Action": "s3:PutObject",
		"Resource": "arn:aws:s3:::pki/once/*", "Condition": {"Null": {"s3:if-none-match": "false"}}}}`})}
	reader := s3Client{server, server.AddUser(localkms.Identity{Name: "reader", Actions: []string{"s3:GetObject"}})}
	blind := s3Client{server, server.AddUser(localkms.Identity{Name: "blind", Actions: []string{"s3:PutObject"}})}

	owner.send("PUT", "/pki/record/a", "").expect(t, "denied by the bucket", 403, "AccessDenied")
	owner.send("PUT", "/pki/record/a", "", "If-None-Match", "*").expect(t, "not denied by the bucket", 200, "")
	writer.send("PUT", "/pki/once/a", "").expect(t, "without the condition", 403, "AccessDenied")
	writer.send("PUT", "/pki/else", "", "If-None-Match", "*").expect(t, "outside the prefix", 403, "AccessDenied")
	etag := writer.send("PUT", "/pki/once/a", "", "If-None-Match", "*").expect(t, "with the condition", 200, "").header.Get("ETag")
	blind.send("PUT", "/pki/once/a", "", "If-Match", etag).expect(t, "If-Match without GetObject", 403, "s3:GetObject")
	reader.send("GET", "/pki/once/a", "").expect(t, "reading", 200, "")
	reader.send("GET", "/pki/once/a?versionId=null", "").expect(t, "reading a version", 403, "s3:GetObjectVersion")
	reader.send("GET", "/pki/missing", "").expect(t, "a missing key without ListBucket", 403, "s3:ListBucket")
	s3Client{server, localkms.Anyone(owner.credentials.AccessKeyID)}.send("GET", "/pki/once/a", "").expect(t, "wrong secret", 403, "SignatureDoesNotMatch")
}

func TestS3FaultsAndCountsStayWithOneServerOfASharedBucket(t *testing.T) {
	bucket, c := startS3(t, localkms.BucketOptions{})
	second, _ := start(t)
	second.ShareBucket(bucket)
	writes := localkms.Match{Bucket: "pki", Operation: "PutObject", Object: "crl/"}
	for code, status := range map[string]int{localkms.ConditionalConflict: 409, localkms.PreconditionFailed: 412, localkms.SlowDown: 503} {
		c.server.Inject(localkms.Fault{Match: writes, Error: code, Times: 1})
		c.send("PUT", "/pki/crl/a", "refused").expect(t, code, status, code)
	}
	if keys := bucket.Keys(""); keys != nil {
		t.Errorf("refused writes left %v", keys)
	}
	c.server.Inject(localkms.Fault{Match: writes, LoseReply: true, Times: 1})
	c.send("PUT", "/pki/crl/a", "kept").expect(t, "lost reply", 0, "")
	c.server.Inject(bucket.Outage())
	c.send("PUT", "/pki/other", "").expect(t, "outage", 503, "ServiceUnavailable")
	s3Client{second, localkms.Anyone("other")}.send("GET", "/pki/crl/a", "").expect(t, "the second server", 200, "kept")
	if here, there := c.server.Count(writes), second.Count(writes); here != 4 || there != 0 {
		t.Errorf("counted %d and %d writes, want 4 and 0", here, there)
	}
}

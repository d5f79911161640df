package harness

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// RealBucket is a bucket of a real S3 server, SeaweedFS, which takes any credentials.
type RealBucket struct {
	Name string

	t      T
	server string
}

// RealBucket starts a server with one bucket, which lasts as long as the test. The local AWS forwards
// the calls for that bucket, so the product reaches it with no further setting.
func (e *Env) RealBucket(name string) *RealBucket {
	e.T.Helper()
	b := StartRealBucket(e.T, name)
	b.ShareWith(e)
	return b
}

// StartRealBucket is RealBucket for a test without a cluster.
func StartRealBucket(t T, name string) *RealBucket {
	t.Helper()
	dir, port := TempDir(t), FreePort(t)
	b := &RealBucket{Name: name, t: t, server: "http://" + loopback(port)}
	args := []string{
		"-logtostderr", "server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0",
		"-filer.localSocket=" + filepath.Join(dir, "filer.sock"), "-s3.localSocket=" + filepath.Join(dir, "s3.sock"),
		"-s3", "-s3.iam=false", "-s3.port.iceberg=0", fmt.Sprint("-s3.port=", port),
	}
	for _, part := range []string{"master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", part, FreePort(t)))
	}
	for _, part := range []string{"master", "volume", "filer", "s3"} {
		grpc := FreePort(t)
		args = append(args, fmt.Sprintf("-%s.port.grpc=%d", part, grpc))
		// No flag moves this socket into dir.
		t.Cleanup(func() { _ = os.Remove(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", part, grpc)) })
	}
	cmd := exec.Command(Tool(t, "weed"), args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}
	server := StartProcess(t, cmd, filepath.Join(dir, "log"))
	// The first write also waits for the server's storage.
	server.WaitUntil(t, "SeaweedFS to store an object", func() error {
		_ = b.send(http.MethodPut, "", "") // an earlier try may have made the bucket
		return b.send(http.MethodPut, "/ready", "ready")
	})
	// The first read can take seconds, which would look like an outage to the product.
	server.WaitUntil(t, "SeaweedFS to serve an object", func() error { return b.send(http.MethodGet, "/ready", "") })
	Must(t, b.send(http.MethodDelete, "/ready", ""))
	return b
}

// ShareWith lets another cluster reach the bucket.
func (b *RealBucket) ShareWith(e *Env) { e.KMS.ForwardBucket(b.Name, b.server) }

// Endpoint is the server's own address, as AWS_ENDPOINT_URL_S3 takes it.
func (b *RealBucket) Endpoint() string { return b.server }

// URL gives s3://BUCKET/PREFIX.
func (b *RealBucket) URL(prefix string) string { return "s3://" + b.Name + "/" + prefix }

// Get gives an object's content, if it can be read.
func (b *RealBucket) Get(key string) (body []byte, exists bool) {
	text, err := HTTPGet(b.server + (&url.URL{Path: "/" + b.Name + "/" + key}).EscapedPath())
	return []byte(text), err == nil
}

// Keys lists the first 1,000 objects under a prefix.
func (b *RealBucket) Keys(prefix string) []string {
	b.t.Helper()
	text, err := HTTPGet(b.server + "/" + b.Name + "?list-type=2&prefix=" + url.QueryEscape(prefix))
	Must(b.t, err)
	var listing struct {
		Keys []string `xml:"Contents>Key"`
	}
	Must(b.t, xml.Unmarshal([]byte(text), &listing))
	return listing.Keys
}

func (b *RealBucket) send(method, path, body string) error {
	request, err := http.NewRequest(method, b.server+"/"+b.Name+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: Deadline}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s", method, request.URL, response.Status)
	}
	return nil
}

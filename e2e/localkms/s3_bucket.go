package localkms

import (
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxPageSize = 1000
	// unversioned is the id of an object's only version in a bucket without versioning.
	unversioned = "null"
)

var bucketNamePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`)

// BucketOptions configure CreateBucket.
type BucketOptions struct {
	// Region defaults to DefaultRegion. A call that is signed for another is told where the bucket is.
	Region    string
	Versioned bool
	// ObjectLock implies Versioned. Each upload then needs a checksum, and no version of an object can be deleted.
	ObjectLock bool
	// PageSize cuts listings short of what the client asks for, as S3 may.
	PageSize int
	// Policy is a bucket policy in JSON. What it denies is refused; what it allows adds nothing to a caller's rights.
	Policy string
	// InOtherAccount has Policy also refuse what it does not allow.
	InOtherAccount bool
}

// Bucket is an S3 bucket in memory. Its methods act as its owner, and are not counted as calls.
type Bucket struct {
	Name string

	options BucketOptions
	policy  *policy
	// upstream is the URL of another server that holds the objects.
	upstream string

	mu       sync.Mutex
	keys     []string                   // sorted
	versions map[string][]ObjectVersion // by key, newest first
}

// ObjectVersion is one version of an object, or a delete marker.
type ObjectVersion struct {
	Key, ID      string
	Body         []byte
	DeleteMarker bool
	Modified     time.Time
	// Header holds what the upload said about the object, such as its Content-Type.
	Header http.Header

	etag string
}

// CreateBucket makes an empty bucket. It panics on a name that S3 would refuse.
func (s *Server) CreateBucket(name string, options BucketOptions) *Bucket {
	if !bucketNamePattern.MatchString(name) {
		panic(fmt.Sprintf("the bucket name %q must match %s", name, bucketNamePattern))
	}
	options.Region = cmp.Or(options.Region, DefaultRegion)
	options.Versioned = options.Versioned || options.ObjectLock
	bucket := &Bucket{Name: name, options: options, policy: mustParsePolicy(options.Policy), versions: map[string][]ObjectVersion{}}
	s.ShareBucket(bucket)
	return bucket
}

// ShareBucket serves another server's bucket here too. Each server keeps its own identities, calls and faults.
func (s *Server) ShareBucket(bucket *Bucket) { s.buckets.Store(bucket.Name, bucket) }

// ForwardBucket passes the calls for a bucket on to the S3 server at upstream. They are still counted, and faults still apply.
func (s *Server) ForwardBucket(name, upstream string) {
	s.ShareBucket(&Bucket{Name: name, upstream: upstream})
}

// URL gives s3://BUCKET/PREFIX.
func (b *Bucket) URL(prefix string) string { return "s3://" + b.Name + "/" + prefix }

// Outage is a fault that fails every call to the bucket with 503.
func (b *Bucket) Outage() Fault { return Fault{Match: Match{Bucket: b.Name}, Error: Unavailable} }

// Get gives an object's current content.
func (b *Bucket) Get(key string) (body []byte, exists bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	version, exists := b.current(key)
	return slices.Clone(version.Body), exists
}

// Put writes an object.
func (b *Bucket) Put(key string, body []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.add(ObjectVersion{Key: key, Body: slices.Clone(body)})
}

// Delete removes an object, or hides it under a delete marker if the bucket keeps versions.
func (b *Bucket) Delete(key string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.delete(key)
}

// Keys lists, in order, the objects under a prefix that no delete marker hides.
func (b *Bucket) Keys(prefix string) (keys []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for version := range b.listed(prefix, "") {
		if b.isCurrent(version) {
			keys = append(keys, version.Key)
		}
	}
	return keys
}

// Versions lists all versions and delete markers under a prefix, by key and then newest first.
func (b *Bucket) Versions(prefix string) []ObjectVersion {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(b.listed(prefix, ""))
}

func (b *Bucket) arn() string { return "arn:aws:s3:::" + b.Name }

// The methods below need the bucket's lock.

func (b *Bucket) current(key string) (ObjectVersion, bool) {
	if versions := b.versions[key]; len(versions) > 0 && !versions[0].DeleteMarker {
		return versions[0], true
	}
	return ObjectVersion{}, false
}

func (b *Bucket) isLatest(version ObjectVersion) bool {
	return b.versions[version.Key][0].ID == version.ID
}

func (b *Bucket) isCurrent(version ObjectVersion) bool {
	return b.isLatest(version) && !version.DeleteMarker
}

func (b *Bucket) version(key, id string) (ObjectVersion, bool) {
	for _, version := range b.versions[key] {
		if version.ID == id {
			return version, true
		}
	}
	return ObjectVersion{}, false
}

func (b *Bucket) add(version ObjectVersion) ObjectVersion {
	version.ID, version.Modified = unversioned, time.Now().UTC().Truncate(time.Second)
	version.etag = fmt.Sprintf(`"%x"`, md5.Sum(version.Body))
	var older []ObjectVersion
	if b.options.Versioned {
		version.ID, older = rand.Text(), b.versions[version.Key]
	}
	b.setVersions(version.Key, append([]ObjectVersion{version}, older...))
	return version
}

func (b *Bucket) delete(key string) {
	if b.options.Versioned {
		b.add(ObjectVersion{Key: key, DeleteMarker: true})
	} else {
		b.setVersions(key, nil)
	}
}

func (b *Bucket) setVersions(key string, versions []ObjectVersion) {
	if at, known := slices.BinarySearch(b.keys, key); !known {
		b.keys = slices.Insert(b.keys, at, key)
	}
	b.versions[key] = versions
}

// listed yields the versions under a prefix whose keys are not before first.
func (b *Bucket) listed(prefix, first string) func(yield func(ObjectVersion) bool) {
	return func(yield func(ObjectVersion) bool) {
		start, _ := slices.BinarySearch(b.keys, max(prefix, first))
		for _, key := range b.keys[start:] {
			if !strings.HasPrefix(key, prefix) {
				return
			}
			for _, version := range b.versions[key] {
				if !yield(version) {
					return
				}
			}
		}
	}
}

package localkms

import (
	"cmp"
	"encoding/base64"
	"encoding/xml"
	"strconv"
)

const s3Namespace = "http://s3.amazonaws.com/doc/2006-03-01/"

// A listing has the fields of both kinds of listing together.
type listing struct {
	XMLName               xml.Name
	Name, Prefix          string
	MaxKeys               int
	KeyCount              *int
	IsTruncated           bool
	NextContinuationToken string `xml:",omitempty"`
	NextKeyMarker         string `xml:",omitempty"`
	NextVersionIDMarker   string `xml:"NextVersionIdMarker,omitempty"`
	Entries               []listingEntry

	pageSize int
}

type listingEntry struct {
	XMLName      xml.Name
	Key          string
	VersionID    string `xml:"VersionId,omitempty"`
	IsLatest     *bool
	LastModified string
	ETag         string `xml:",omitempty"`
	Size         *int
}

func listObjects(r *s3Request) (s3Reply, *apiError) {
	page, err := r.startListing("ListBucket", "ListBucketResult")
	if err != nil {
		return s3Reply{}, err
	}
	resumed, badToken := base64.StdEncoding.DecodeString(r.query.Get("continuation-token"))
	if badToken != nil {
		return s3Reply{}, refuse(InvalidArgument, "The continuation token provided is incorrect")
	}
	after := cmp.Or(string(resumed), r.query.Get("start-after"))
	for version := range r.bucket.listed(page.Prefix, after) {
		if version.Key == after || !r.bucket.isCurrent(version) {
			continue
		}
		if !page.add(entryFor(version, "Contents")) {
			page.NextContinuationToken = base64.StdEncoding.EncodeToString([]byte(page.last().Key))
			break
		}
	}
	page.KeyCount = new(len(page.Entries))
	return s3Reply{body: xmlDocument(page)}, nil
}

func listObjectVersions(r *s3Request) (s3Reply, *apiError) {
	page, err := r.startListing("ListBucketVersions", "ListVersionsResult")
	if err != nil {
		return s3Reply{}, err
	}
	keyMarker, versionMarker := r.query.Get("key-marker"), r.query.Get("version-id-marker")
	if keyMarker == "" && versionMarker != "" {
		return s3Reply{}, refuse(InvalidArgument, "A version-id marker cannot be specified without a key marker.")
	}
	pastMarker := false
	for version := range r.bucket.listed(page.Prefix, keyMarker) {
		if version.Key == keyMarker && !pastMarker {
			pastMarker = version.ID == versionMarker
			continue
		}
		entry := entryFor(version, "Version")
		entry.VersionID, entry.IsLatest = version.ID, new(r.bucket.isLatest(version))
		if !page.add(entry) {
			page.NextKeyMarker, page.NextVersionIDMarker = page.last().Key, page.last().VersionID
			break
		}
	}
	return s3Reply{body: xmlDocument(page)}, nil
}

func (r *s3Request) startListing(action, element string) (*listing, *apiError) {
	if err := r.authorize(action, r.bucket.arn(), map[string][]string{"s3:prefix": r.query["prefix"]}); err != nil {
		return nil, err
	}
	maxKeys, err := strconv.Atoi(cmp.Or(r.query.Get("max-keys"), strconv.Itoa(maxPageSize)))
	if err != nil || maxKeys < 1 {
		return nil, refuse(InvalidArgument, "the local S3 needs max-keys to be a positive number")
	}
	return &listing{
		XMLName: xml.Name{Space: s3Namespace, Local: element}, Name: r.bucket.Name, Prefix: r.query.Get("prefix"), MaxKeys: maxKeys,
		pageSize: min(maxKeys, maxPageSize, cmp.Or(r.bucket.options.PageSize, maxPageSize)),
	}, nil
}

// add appends an entry, or marks the page as truncated if it is full.
func (page *listing) add(entry listingEntry) (added bool) {
	if page.IsTruncated = len(page.Entries) == page.pageSize; !page.IsTruncated {
		page.Entries = append(page.Entries, entry)
	}
	return !page.IsTruncated
}

func (page *listing) last() listingEntry { return page.Entries[len(page.Entries)-1] }

func entryFor(version ObjectVersion, element string) listingEntry {
	entry := listingEntry{XMLName: xml.Name{Local: "DeleteMarker"}, Key: version.Key, LastModified: version.Modified.Format("2006-01-02T15:04:05.000Z")}
	if !version.DeleteMarker {
		entry.XMLName.Local, entry.ETag, entry.Size = element, version.etag, new(len(version.Body))
	}
	return entry
}

package localkms

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"net/http"
	"strconv"
	"strings"
)

const (
	payloadHashHeader = "X-Amz-Content-Sha256"
	checksumPrefix    = "X-Amz-Checksum-"
	contentMD5        = "Content-Md5"
	nvmePolynomial    = 0x9a6c9329ac4bc9b5
)

// By the name of the header that carries each.
var checksumAlgorithms = map[string]func() hash.Hash{
	contentMD5:                   md5.New,
	checksumPrefix + "Crc32":     func() hash.Hash { return crc32.NewIEEE() },
	checksumPrefix + "Crc32c":    func() hash.Hash { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) },
	checksumPrefix + "Crc64nvme": func() hash.Hash { return crc64.New(crc64.MakeTable(nvmePolynomial)) },
	checksumPrefix + "Sha1":      sha1.New,
	checksumPrefix + "Sha256":    sha256.New,
}

// readUpload gives an upload's content and its checksums, which it has verified.
func readUpload(header http.Header, body []byte) (content []byte, checksums http.Header, err *apiError) {
	fields := header.Clone()
	switch payloadHash := header.Get(payloadHashHeader); {
	case strings.HasPrefix(payloadHash, "STREAMING-"):
		if body, err = decodeChunks(body, fields); err != nil {
			return nil, nil, err
		}
	case payloadHash != "UNSIGNED-PAYLOAD" && payloadHash != fmt.Sprintf("%x", sha256.Sum256(body)):
		return nil, nil, refuse("XAmzContentSHA256Mismatch", "The provided 'x-amz-content-sha256' header does not match what was computed.")
	}
	checksums = http.Header{}
	for name, newHash := range checksumAlgorithms {
		if fields.Get(name) == "" {
			continue
		}
		digest := newHash()
		digest.Write(body)
		if fields.Get(name) != base64.StdEncoding.EncodeToString(digest.Sum(nil)) {
			return nil, nil, refuse(BadDigest, "The %s you specified did not match the calculated checksum.", name)
		}
		checksums.Set(name, fields.Get(name))
	}
	return body, checksums, nil
}

// decodeChunks reads an aws-chunked body, and adds the trailer that it announced to fields. It does not check the signatures of chunks.
func decodeChunks(body []byte, fields http.Header) (content []byte, err *apiError) {
	incomplete := refuse("IncompleteBody", "The request body is not the aws-chunked content that its headers describe.")
	newline := []byte("\r\n")
	for {
		line, rest, _ := bytes.Cut(body, newline)
		digits, _, _ := strings.Cut(string(line), ";")
		size, badSize := strconv.ParseUint(digits, 16, 31)
		if badSize != nil || int(size) > len(rest) {
			return nil, incomplete
		}
		if body = rest; size == 0 {
			break
		}
		content = append(content, rest[:size]...)
		var ended bool
		if body, ended = bytes.CutPrefix(rest[size:], newline); !ended {
			return nil, incomplete
		}
	}
	if fields.Get("X-Amz-Decoded-Content-Length") != strconv.Itoa(len(content)) {
		return nil, incomplete
	}
	announced := fields.Get("X-Amz-Trailer")
	for line := range strings.Lines(string(body)) {
		if name, value, _ := strings.Cut(line, ":"); strings.EqualFold(name, announced) {
			fields.Set(name, strings.TrimSpace(value))
		}
	}
	if announced != "" && fields.Get(announced) == "" {
		return nil, refuse("MalformedTrailerError", "The request lacks the trailer %s.", announced)
	}
	return content, nil
}

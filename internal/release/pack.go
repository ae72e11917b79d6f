package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

const noticesFile = "THIRD-PARTY-NOTICES.txt"

// Every member has this date, so that equal programs give equal packages.
var memberTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// archive writes the release archive and returns its file name.
func (r *release) archive(w io.Writer) (string, error) {
	folder := fmt.Sprintf("%s-%s-%s-%s", name, r.version.text, r.platform.os, r.platform.arch)
	members := append(under(folder, r.programs),
		member{folder + "/README.md", 0o644, r.readme},
		member{folder + "/" + noticesFile, 0o644, r.notices})
	if r.platform.os == "windows" {
		return folder + ".zip", writeZip(w, members)
	}
	return folder + ".tar.gz", writeTarball(w, members)
}

// wheel writes the Python wheel and returns its file name. Installers copy the
// scripts folder onto PATH, so the programs start with no Python in between.
func (r *release) wheel(w io.Writer) (string, error) {
	base := name + "-" + r.version.python
	info := base + ".dist-info/"

	metadata := fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n"+
		"Summary: A static analyzer for AI-agent codebases\nDescription-Content-Type: text/markdown\n\n%s",
		name, r.version.python, r.readme)
	wheel := "Wheel-Version: 1.0\nGenerator: agentlint-release\nRoot-Is-Purelib: false\n"
	for _, tag := range r.platform.wheelTags {
		wheel += "Tag: py3-none-" + tag + "\n"
	}
	members := append(under(base+".data/scripts", r.programs),
		member{info + noticesFile, 0o644, r.notices},
		member{info + "METADATA", 0o644, []byte(metadata)},
		member{info + "WHEEL", 0o644, []byte(wheel)})

	var record []byte
	for _, m := range members {
		sum := sha256.Sum256(m.data)
		record = fmt.Appendf(record, "%s,sha256=%s,%d\n", m.name, base64.RawURLEncoding.EncodeToString(sum[:]), len(m.data))
	}
	members = append(members, member{info + "RECORD", 0o644, append(record, info+"RECORD,,\n"...)})
	return base + "-py3-none-" + strings.Join(r.platform.wheelTags, ".") + ".whl", writeZip(w, members)
}

func under(folder string, members []member) []member {
	var moved []member
	for _, m := range members {
		m.name = folder + "/" + m.name
		moved = append(moved, m)
	}
	return moved
}

func writeZip(w io.Writer, members []member) error {
	archive := zip.NewWriter(w)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: memberTime}
		header.SetMode(m.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(m.data); err != nil {
			return err
		}
	}
	return archive.Close()
}

func writeTarball(w io.Writer, members []member) error {
	packed := gzip.NewWriter(w)
	archive := tar.NewWriter(packed)
	for _, m := range members {
		header := &tar.Header{Name: m.name, Mode: int64(m.mode), Size: int64(len(m.data)), ModTime: memberTime}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(m.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), packed.Close())
}

// Command release builds mcpcall's archives and their checksums into a folder.
// It is Go rather than shell so that it needs no tar, zip or sha256sum, and
// gives the same bytes wherever it runs. Run it from the top of the repository.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/release/buildflags"
)

// fileTime is every file's time: the earliest that zip can hold.
var fileTime = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: release FOLDER")
	}
	if err := release(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func release(folder string) error {
	banner, err := goTool(nil, "run", ".", "--version")
	if err != nil {
		return err
	}
	version := strings.Fields(banner)[2] // mcpcall version 1.2.3
	manual, err := readManual()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var sums strings.Builder
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			files, err := build(system, arch)
			if err != nil {
				return err
			}
			base := fmt.Sprintf("mcpcall_%s_%s_%s", version, system, arch)
			extension, archive, err := pack(system, base, append(files, manual...))
			if err != nil {
				return err
			}
			name := base + extension
			if err := os.WriteFile(filepath.Join(folder, name), archive, 0o666); err != nil {
				return err
			}
			fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		}
	}
	fmt.Print(sums.String())
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), []byte(sums.String()), 0o666)
}

func goTool(env []string, args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), env...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	return string(output), err
}

// build returns the binary, and the licences of what is linked into it.
func build(system, arch string) ([]file, error) {
	scratch, err := os.MkdirTemp("", "mcpcall-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // the system clears it in the end
	env := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch}
	name := "mcpcall"
	if system == "windows" {
		name += ".exe"
	}
	path := filepath.Join(scratch, name)
	if _, err := goTool(env, append([]string{"build", "-o", path}, buildflags.Release(arch)...)...); err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	notices, err := readLicences(env)
	if err != nil {
		return nil, err
	}
	return []file{
		{name: name, mode: 0o755, data: binary},
		{name: "THIRD_PARTY_NOTICES.txt", mode: 0o644, data: notices},
	}, nil
}

func readLicences(env []string) ([]byte, error) {
	const format = `{{if .Standard}}Go {{.Root}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Dir}}{{end}}`
	listing, err := goTool(env, "list", "-deps", "-f", format, ".")
	if err != nil {
		return nil, err
	}
	var notices bytes.Buffer
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(listing))) {
		module, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		licences, _ := fs.Glob(os.DirFS(folder), "LICENSE*") // the pattern is sound
		if len(licences) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s", module, folder)
		}
		text, err := os.ReadFile(filepath.Join(folder, licences[0]))
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&notices, "==== %s\n\n%s\n", module, text)
	}
	return notices.Bytes(), nil
}

func readManual() ([]file, error) {
	pages, _ := filepath.Glob("docs/*") // the pattern is sound
	var files []file
	for _, path := range append([]string{"README.md"}, pages...) {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: filepath.ToSlash(path), mode: 0o644, data: data})
	}
	return files, nil
}

// pack returns an archive of the kind that is usual on a system.
func pack(system, base string, files []file) (extension string, archive []byte, err error) {
	if system == "windows" {
		archive, err = packZip(base, files)
		return ".zip", archive, err
	}
	archive, err = packTar(base, files)
	return ".tar.gz", archive, err
}

func packTar(base string, files []file) ([]byte, error) {
	var archive bytes.Buffer
	compressor := gzip.NewWriter(&archive)
	writer := tar.NewWriter(compressor)
	for _, f := range files {
		header := &tar.Header{
			Name:    base + "/" + f.name,
			Mode:    int64(f.mode),
			Size:    int64(len(f.data)),
			ModTime: fileTime,
		}
		if err := writer.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(writer.Close(), compressor.Close())
	return archive.Bytes(), err
}

func packZip(base string, files []file) ([]byte, error) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, f := range files {
		header := &zip.FileHeader{Name: base + "/" + f.name, Method: zip.Deflate, Modified: fileTime}
		header.SetMode(f.mode)
		entry, err := writer.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return archive.Bytes(), err
}

package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/versions"
	"mcpcall/cmd/internal/wordlist"
)

var (
	errNoProject = errors.New("it has no such package")
	errNoJSON    = errors.New("it does not answer in JSON")
)

func listPyPI(ctx context.Context, q Query) (Listing, error) {
	indexes, hasMain, err := q.indexes()
	var all Listing
	for _, index := range indexes {
		if name, rest, isNamed := strings.Cut(index, "="); isNamed && !strings.Contains(name, "/") {
			index = rest // uv's NAME=URL
		}
		address, parseErr := url.Parse(index)
		if parseErr != nil || !wordlist.Has("http https", address.Scheme) || address.Hostname() == "" {
			return Listing{}, &NotAskedError{"its index is no http or https URL"}
		}
		var listing Listing
		listing, err = askIndex(ctx, address, q.Package.Name)
		if err == nil && !q.usesPip() { // uv keeps to the first index that has a package
			return listing, nil
		}
		if err == nil {
			all.Releases = append(all.Releases, listing.Releases...)
			continue
		}
		// Only the host is shown, since a token may be the user's name or a part of the path.
		err = fmt.Errorf("the index at %s: %w", address.Host, err)
		if !errors.Is(err, errNoProject) {
			return Listing{}, err
		}
	}
	if all.Releases != nil {
		return all, nil
	}
	if len(indexes) > 0 && !hasMain {
		return Listing{}, &NotAskedError{"no extra index has it, and PyPI is not asked beside one; " + fixIndex}
	}
	return Listing{}, err
}

// askIndex uses the JSON form of the simple API, or else PyPI's older JSON API, which
// some private indexes have in its place.
func askIndex(ctx context.Context, index *url.URL, name string) (Listing, error) {
	project, err := getJSON(ctx, index.JoinPath(name+"/"))
	if errors.Is(err, errNoJSON) && path.Base(index.Path) == "simple" {
		project, err = getJSON(ctx, index.JoinPath("..", "pypi", name, "json"))
		if errors.Is(err, errNoProject) {
			err = errNoJSON
		}
	}
	files := map[string][]gjson.Result{}
	for version, list := range project.Get("releases").Map() {
		files[version] = list.Array()
	}
	for _, file := range project.Get("files").Array() {
		version := versionOfFile(file.Get("filename").Str)
		files[version] = append(files[version], file)
	}
	status := project.Get("project-status")
	var listing Listing
	for version, list := range files {
		release := releaseOf(version, list)
		if state := status.Get("status").Str; state == "deprecated" || state == "quarantined" {
			release.Withdrawn = withReason(state, status.Get("reason").Str)
		}
		if len(list) > 0 {
			listing.Releases = append(listing.Releases, release)
		}
	}
	return listing, err
}

// versionOfFile reads NAME-VERSION.tar.gz and NAME-VERSION-TAGS.whl. Any other file has none.
func versionOfFile(file string) string {
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(file, ".tar.gz"), ".zip"), "-")
	switch {
	case len(parts) < 2 || !versions.IsArchive(file):
		return ""
	case strings.HasSuffix(file, ".whl"):
		return parts[1]
	}
	return parts[len(parts)-1]
}

// releaseOf dates a release by its last file, and takes it as yanked once all of them are.
func releaseOf(version string, files []gjson.Result) Release {
	release := Release{Version: version, IsPrerelease: versions.IsPrerelease(version)}
	yanked := 0
	for _, file := range files {
		for _, key := range []string{"upload-time", "upload_time_iso_8601"} {
			if uploaded := file.Get(key).Time(); uploaded.After(release.Time) {
				release.Time = uploaded
			}
		}
		mark := file.Get("yanked")
		if mark.Type == gjson.True || mark.Type == gjson.String {
			yanked++
		}
		if yanked == len(files) {
			release.Withdrawn = withReason("yanked", cmp.Or(mark.Str, file.Get("yanked_reason").Str))
		}
	}
	return release
}

func getJSON(ctx context.Context, address *url.URL) (gjson.Result, error) {
	const maxRedirects = 5
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return gjson.Result{}, errors.New("its URL cannot be used")
	}
	request.Header.Set("Accept", "application/vnd.pypi.simple.v1+json, application/json;q=0.5, */*;q=0.1")
	client := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if next.URL.Host != address.Host || next.URL.Scheme != address.Scheme || len(earlier) > maxRedirects {
			return fmt.Errorf("its redirect to %s://%s is not followed", next.URL.Scheme, next.URL.Host)
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return gjson.Result{}, cmp.Or(errors.Unwrap(err), err) // which leaves out the URL
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	status := response.StatusCode
	switch {
	case err != nil:
		return gjson.Result{}, err
	case status == http.StatusNotFound:
		return gjson.Result{}, errNoProject
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return gjson.Result{}, fmt.Errorf("HTTP %d; it needs a user and a password in its URL", status)
	case status != http.StatusOK && status != http.StatusNotAcceptable:
		return gjson.Result{}, fmt.Errorf("HTTP %d", status)
	case status != http.StatusOK || !json.Valid(body):
		return gjson.Result{}, errNoJSON
	}
	return gjson.ParseBytes(body), nil
}

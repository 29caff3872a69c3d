package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/registry"
	"mcpcall/cmd/internal/versions"
)

// maxPassedOver is how many of the releases that were passed over are named.
const maxPassedOver = 3

// choose gives the row its status, and a candidate if its version should change.
func (r *row) choose(p launcher.Package, listing registry.Listing, options Options, leftAlone string, now time.Time) {
	latest := listing.Tags["latest"]
	stable := slices.DeleteFunc(slices.Clone(listing.Releases), func(release registry.Release) bool {
		return release.IsPrerelease || latest != "" && versions.Compare(release.Version, latest) > 0
	})
	if len(stable) > 0 {
		r.Newest = stable[0].Version
	}
	floor, isKnown := floorOf(p, listing)
	if r.IsPinned && isKnown {
		if release, isListed := listing.Find(floor); !isListed {
			r.Notes = append(r.Notes, floor+" is not in the registry, and may have been withdrawn")
		} else if release.Withdrawn != "" {
			r.Notes = append(r.Notes, floor+" is "+release.Withdrawn)
		}
	}
	if versions.IsPrerelease(latest) && versions.Compare(latest, floor) > 0 && len(stable) > 0 && options.To == "" {
		r.Notes = append(r.Notes, "its latest is the prerelease "+latest+", which only --to takes")
	}
	switch {
	case options.To != "" && p.Registry != launcher.PyPI && strings.Count(options.To, ".") < 2:
		r.fail(failure.ExitUsage, "--to needs all three numbers of a version, as in 1.2.0")
	case options.To != "":
		r.chooseNamed(listing, options.To, floor)
	case leftAlone != "":
		r.end(kept, leftAlone)
	case len(stable) == 0:
		r.end(kept, "it has only prereleases, such as "+listing.Releases[0].Version+"; choose one with --to")
	case !isKnown:
		r.end(kept, p.Version+" may be ahead of the newest release; choose one with --to")
	case floor != "" && versions.Compare(floor, r.Newest) > 0:
		r.end(kept, floor+" is ahead of the newest release; only --to goes back")
	default:
		r.chooseNewest(stable, floor, options.MinAge, now)
	}
}

// floorOf returns the lowest version that the package runs as it is written, or "" for any.
// That is not known of a commit or a branch.
func floorOf(p launcher.Package, listing registry.Listing) (floor string, isKnown bool) {
	written := cmp.Or(p.Version, "latest")
	lowest, _, _ := strings.Cut(strings.TrimLeft(written, "^~>= "), ",")
	switch {
	case written == "latest" && p.Registry == launcher.NPM && versions.IsPrerelease(listing.Tags[written]):
		return listing.Tags[written], true // the newest release would be a step back
	case written == "latest":
		return "", true
	case p.Registry == launcher.GoModules:
		isVersion := strings.HasPrefix(written, "v") && versions.IsRelease(written)
		return written, isVersion
	case versions.IsRelease(listing.Tags[written]):
		return listing.Tags[written], true
	case versions.IsRelease(lowest):
		return lowest, true
	}
	return "", true
}

func (r *row) chooseNamed(listing registry.Listing, version, floor string) {
	release, isListed := listing.Find(version)
	switch {
	case !isListed:
		r.fail(failure.ExitUsage, "the registry has no version "+version)
	case r.IsPinned && versions.Compare(version, floor) == 0:
		r.Status = current
	case release.Withdrawn != "":
		r.fail(failure.ExitUsage, release.Version+" is "+release.Withdrawn)
	default:
		r.take(release.Version, floor)
	}
}

func (r *row) chooseNewest(stable []registry.Release, floor string, minAge time.Duration, now time.Time) {
	r.Status = current
	passed := 0
	for _, release := range stable {
		order := versions.Compare(release.Version, floor)
		if floor != "" && (order < 0 || order == 0 && r.IsPinned) {
			break
		}
		objection := objectionTo(release, minAge, now)
		if objection == "" {
			r.take(release.Version, floor)
			break
		}
		r.Status = kept
		passed++
		if passed <= maxPassedOver {
			r.Notes = append(r.Notes, release.Version+" is "+objection)
		}
	}
	if passed > maxPassedOver {
		r.Notes = append(r.Notes, fmt.Sprintf("and %d more passed over", passed-maxPassedOver))
	}
}

// objectionTo says why a release must not be chosen, or is "".
func objectionTo(release registry.Release, minAge time.Duration, now time.Time) string {
	switch {
	case release.Withdrawn != "" || minAge == 0:
		return release.Withdrawn
	case release.Time.IsZero():
		return "of unknown age, since the registry gives no date"
	case now.Sub(release.Time) < minAge:
		return "younger than --min-age: released on " + release.Time.UTC().Format(time.DateOnly)
	}
	return ""
}

func (r *row) take(version, floor string) {
	r.Candidate = version
	switch {
	case !r.IsPinned || !strings.Contains(floor, "."): // a commit has no order
		r.Status = pin
	case versions.Compare(version, floor) < 0:
		r.Status = downgrade
	default:
		r.Status = upgrade
	}
}

// rowOf returns the row that has a candidate for one of a server's packages, or nil.
func (r *result) rowOf(server string, p launcher.Package) *row {
	for _, row := range r.rows {
		if row.Server == server && row.text == textOf(p) && row.Candidate != "" {
			return row
		}
	}
	return nil
}

package demand

import (
	"cmp"
	"slices"
	"time"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// State is all that is known of one shoot.
type State struct {
	// Shoot is nil if it does not exist.
	Shoot *fleet.Shoot
	// Entries are those that refer to the shoot. Buckets are those that do, and those of the entries.
	Buckets       []install.BackupBucket
	Entries       []install.BackupEntry
	Installations []install.ControllerInstallation
	// Now dates a removal that is held.
	Now time.Time
}

// Need is a pair that a shoot demands.
type Need struct {
	install.Pair
	// Cause is Demanded or AutoEnabled.
	Cause install.Cause
}

// Needs returns a shoot's demand, sorted and each pair once. A shoot that is being deleted has none.
func Needs(state State, offers Offers) []Need {
	shoot := state.Shoot
	if shoot == nil || !shoot.DeletionTimestamp.IsZero() {
		return nil
	}
	var needs []Need
	for _, pair := range slices.Concat(PairsOf(shoot), backupPairs(state)) {
		needs = append(needs, Need{Pair: pair, Cause: install.CauseDemanded})
	}
	autoEnable := func(pair install.Pair) {
		if !disables(shoot, pair) {
			needs = append(needs, Need{Pair: pair, Cause: install.CauseAutoEnabled})
		}
	}
	for _, offer := range offers.sorted {
		for _, resource := range offer.Registration.Spec.Resources {
			if resource.AutoEnable && !offer.paused() && offer.Covers(shoot) {
				autoEnable(resource.Pair)
			}
		}
	}
	for i := range state.Installations {
		// While its registration cannot be relied on, what an installation recorded stands.
		if installation := &state.Installations[i]; offers.isFrozen(installation) {
			for _, reason := range installation.Spec.Reasons {
				if reason.Cause == install.CauseAutoEnabled && reason.Resource != nil {
					autoEnable(*reason.Resource)
				}
			}
		}
	}
	slices.SortStableFunc(needs, func(a, b Need) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Type, b.Type)) })
	return slices.CompactFunc(needs, func(a, b Need) bool { return a.Pair == b.Pair })
}

// PairsOf returns what a Shoot's own spec asks for.
func PairsOf(shoot *fleet.Shoot) []install.Pair {
	var pairs []install.Pair
	if provider := shoot.Spec.Provider; provider != nil {
		pairs = append(pairs, install.Pair{Kind: install.KindInfrastructure, Type: provider.Type})
	}
	if networking := shoot.Spec.Networking; networking != nil {
		pairs = append(pairs, install.Pair{Kind: install.KindNetwork, Type: networking.Type})
	}
	for _, extension := range shoot.Spec.Extensions {
		if !extension.Disabled {
			pairs = append(pairs, install.Pair{Kind: extensions.KindExtension, Type: extension.Type})
		}
	}
	return pairs
}

// backupPairs also counts what is being deleted, since that needs its controller too.
func backupPairs(state State) []install.Pair {
	var pairs []install.Pair
	for i := range state.Buckets {
		bucket := &state.Buckets[i]
		if bucket.Spec.ShootRef.Name == state.Shoot.Name {
			pairs = append(pairs, install.Pair{Kind: extensions.KindBackupBucket, Type: bucket.Spec.Provider.Type})
		}
		if slices.ContainsFunc(state.Entries, func(entry install.BackupEntry) bool { return entry.Spec.BucketRef.Name == bucket.Name }) {
			pairs = append(pairs, install.Pair{Kind: extensions.KindBackupEntry, Type: bucket.Spec.Provider.Type})
		}
	}
	return pairs
}

func disables(shoot *fleet.Shoot, pair install.Pair) bool {
	return pair.Kind == extensions.KindExtension && slices.ContainsFunc(shoot.Spec.Extensions, func(extension fleet.Extension) bool {
		return extension.Type == pair.Type && extension.Disabled
	})
}

// hasObjects reports whether a pair's kind has objects in the shoot.
func hasObjects(pair install.Pair) bool {
	return pair.Kind == extensions.KindExtension || pair.Kind == extensions.KindBackupBucket || pair.Kind == extensions.KindBackupEntry
}

// ServesObjects reports whether an installation's controller may have objects to finalize.
func ServesObjects(installation *install.ControllerInstallation) bool {
	return slices.ContainsFunc(installation.Spec.Serves, func(duty install.Duty) bool { return hasObjects(duty.Pair) })
}

// isPrimary reports whether an installation's controller does the work for a pair.
func isPrimary(installation *install.ControllerInstallation, pair install.Pair) bool {
	return slices.Contains(installation.Spec.Serves, install.Duty{Pair: pair, Primary: true})
}

// ExistsFor reports whether a pair is among the reasons for an installation.
func ExistsFor(installation *install.ControllerInstallation, pair install.Pair) bool {
	return slices.ContainsFunc(installation.Spec.Reasons, func(reason install.Reason) bool {
		return reason.Resource != nil && *reason.Resource == pair
	})
}

// Serves reports whether an installation is staying to do the work for a pair, so that objects may be made for it.
func Serves(installation *install.ControllerInstallation, pair install.Pair) bool {
	return installation.DeletionTimestamp.IsZero() && isPrimary(installation, pair) && ExistsFor(installation, pair)
}

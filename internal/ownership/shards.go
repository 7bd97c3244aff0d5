package ownership

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"k8s.io/apimachinery/pkg/types"
)

// Shards and both hashes may never change: in an upgrade, old and new replicas must agree on whose a shoot is.
const Shards = 64

// shardSet has a bit for each shard.
type shardSet uint64

func (s shardSet) has(shard int) bool { return s&(1<<shard) != 0 }

func shardOf(shoot types.NamespacedName) int {
	return int(crc32.ChecksumIEEE([]byte(shoot.String())) % Shards)
}

// rendezvous picks the replica that should have a shard. One that comes or goes changes only its own picks.
func rendezvous(shard int, replicas []string) (chosen string) {
	var highest uint64
	for _, replica := range replicas {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d/%s", shard, replica))
		if score := binary.BigEndian.Uint64(sum[:]); score >= highest {
			chosen, highest = replica, score
		}
	}
	return chosen
}

package hash;

/** Names a record by its shard, its time stamp and a sequence number. */
final class Key {
    private final int shard;
    private final long stamp;
    private final int sequence;

    Key(int shard, long stamp, int sequence) {
        this.shard = shard;
        this.stamp = stamp;
        this.sequence = sequence;
    }

    @Override
    public int hashCode() {
        int hash = 1;
        hash = 31 * hash + shard;
        hash = 31 * hash + (int) (stamp ^ (stamp >>> 32));
        hash = 31 * hash + sequence;
        return hash;
    }

    @Override
    public boolean equals(Object other) {
        if (!(other instanceof Key)) {
            return false;
        }
        Key key = (Key) other;
        return shard == key.shard && stamp == key.stamp && sequence == key.sequence;
    }
}

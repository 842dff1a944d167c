package hash;

/** Two different keys with one hash code, with ever fewer fields left to choose. */
public final class Collisions {
    private Collisions() {}

    public static boolean sixFree(
            int shard1, long stamp1, int sequence1, int shard2, long stamp2, int sequence2) {
        if (collide(new Key(shard1, stamp1, sequence1), new Key(shard2, stamp2, sequence2))) {
            return true; // target
        }
        return false;
    }

    public static boolean fiveFree(
            long stamp1, int sequence1, int shard2, long stamp2, int sequence2) {
        if (collide(new Key(4711, stamp1, sequence1), new Key(shard2, stamp2, sequence2))) {
            return true; // target
        }
        return false;
    }

    public static boolean fourFree(long stamp1, int sequence1, long stamp2, int sequence2) {
        if (collide(new Key(4711, stamp1, sequence1), new Key(90210, stamp2, sequence2))) {
            return true; // target
        }
        return false;
    }

    public static boolean threeFree(long stamp1, int shard2, long stamp2) {
        if (collide(new Key(4711, stamp1, 1729), new Key(shard2, stamp2, 65537))) {
            return true; // target
        }
        return false;
    }

    public static boolean stampsFree(long stamp1, long stamp2) {
        if (collide(new Key(4711, stamp1, 1729), new Key(90210, stamp2, 65537))) {
            return true; // target
        }
        return false;
    }

    private static boolean collide(Key first, Key second) {
        return first.hashCode() == second.hashCode() && !first.equals(second);
    }
}

package ray;

final class Light {
    static final int AMBIENT = 0;
    static final int DIRECTIONAL = 1;
    static final int POINT = 2;

    final int kind;
    final Vec colour;
    /** Where a point light is, or the way that a directional light shines. */
    private final Vec place;

    Light(int kind, Vec place, Vec colour) {
        if (kind < AMBIENT || kind > POINT) {
            throw new IllegalArgumentException("no such kind of light: " + kind);
        }
        this.kind = kind;
        this.place = place;
        this.colour = colour;
    }

    /** The ray from a point to this light. */
    Ray rayFrom(Vec point) {
        if (kind == DIRECTIONAL) {
            return new Ray(point, place.times(-1f));
        }
        Vec offset = place.minus(point);
        Ray ray = new Ray(point, offset);
        ray.reach = offset.length();
        return ray;
    }
}

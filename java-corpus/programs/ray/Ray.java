package ray;

/** A half-line, and the nearest thing that it has met so far. */
final class Ray {
    final Vec origin;
    final Vec direction;
    float reach = Float.MAX_VALUE;
    Sphere hit;

    Ray(Vec origin, Vec direction) {
        this.origin = origin;
        this.direction = direction.normalized();
    }

    Vec end() {
        return origin.plus(direction.times(reach));
    }
}

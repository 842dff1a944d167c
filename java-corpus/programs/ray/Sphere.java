package ray;

final class Sphere {
    final Vec centre;
    final float radius;
    final Surface surface;

    Sphere(Vec centre, float radius, Surface surface) {
        this.centre = centre;
        this.radius = radius;
        this.surface = surface;
    }

    /** Shortens the ray to this sphere if it comes before whatever the ray has met. */
    void intersect(Ray ray) {
        Vec toCentre = centre.minus(ray.origin);
        float along = toCentre.dot(ray.direction);
        if (along - radius > ray.reach) {
            return;
        }
        float discriminant = radius * radius + along * along - toCentre.dot(toCentre);
        if (discriminant < 0f) {
            return;
        }
        float halfChord = (float) Math.sqrt(discriminant);
        float distance = along - halfChord;
        if (distance < 0f) {
            distance = along + halfChord;
        }
        if (distance > 0f && distance < ray.reach) {
            ray.reach = distance;
            ray.hit = this;
        }
    }
}

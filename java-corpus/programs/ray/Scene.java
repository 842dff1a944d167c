package ray;

import java.util.Vector;

final class Scene {
    private static final int MAX_DEPTH = 2;
    private static final Vec SKY = new Vec(0.1f, 0.2f, 0.4f);

    final Vector<Sphere> spheres = new Vector<>();
    final Vector<Light> lights = new Vector<>();

    /** Follows the ray to the nearest sphere, and says whether there is one. */
    boolean blocks(Ray ray) {
        for (Sphere sphere : spheres) {
            sphere.intersect(ray);
        }
        return ray.hit != null;
    }

    /** The colour seen along a ray that has bounced {@code depth} times. */
    Vec trace(Ray ray, int depth) {
        if (depth > MAX_DEPTH || !blocks(ray)) {
            return SKY;
        }
        Vec point = ray.end();
        Vec outward = point.minus(ray.hit.centre).normalized();
        return ray.hit.surface.shade(this, point, outward, ray.direction, depth);
    }
}

package ray;

/** Builds small scenes from numbers, and traces one ray through each. */
public final class Tracer {
    private static final Vec WHITE = new Vec(1f, 1f, 1f);
    private static final Vec FORWARD = new Vec(0f, 0f, 1f);

    private Tracer() {}

    public static float unitLength(float x, float y, float z) {
        return new Vec(x, y, z).normalized().length();
    }

    public static float distanceToSphere(float eyeX, float eyeY, float eyeZ,
            float viewX, float viewY, float viewZ, float x, float y, float z, float radius) {
        Ray ray = new Ray(new Vec(eyeX, eyeY, eyeZ), new Vec(viewX, viewY, viewZ));
        new Sphere(new Vec(x, y, z), radius, Surface.matte(WHITE)).intersect(ray);
        return ray.reach;
    }

    public static int litSphere(float x, float y, float z, float radius, int lightKind,
            float lightX, float lightY, float lightZ, float red, float green, float blue) {
        Scene scene = new Scene();
        scene.spheres.add(new Sphere(new Vec(x, y, z), radius, Surface.matte(WHITE)));
        Vec place = new Vec(lightX, lightY, lightZ);
        scene.lights.add(new Light(lightKind, place, new Vec(red, green, blue)));
        return scene.trace(new Ray(Vec.ZERO, FORWARD), 0).toRgb();
    }

    public static int twoSpheres(float x1, float y1, float z1, float radius1,
            float x2, float y2, float z2, float radius2, float lampX, float lampY, float lampZ,
            float viewX, float viewY, float viewZ) {
        Scene scene = new Scene();
        scene.spheres.add(new Sphere(new Vec(x1, y1, z1), radius1, Surface.matte(WHITE)));
        scene.spheres.add(new Sphere(new Vec(x2, y2, z2), radius2, Surface.matte(WHITE)));
        scene.lights.add(new Light(Light.AMBIENT, Vec.ZERO, WHITE));
        scene.lights.add(new Light(Light.POINT, new Vec(lampX, lampY, lampZ), WHITE));
        return scene.trace(new Ray(Vec.ZERO, new Vec(viewX, viewY, viewZ)), 0).toRgb();
    }

    public static int pixel(float eyeX, float eyeY, float eyeZ,
            float viewX, float viewY, float viewZ, float x, float y, float z, float radius,
            float red, float green, float blue, float ambient, float diffuse, float specular,
            float shininess, float reflectance, float transmittance, float refractiveIndex,
            int lightKind, float lightX, float lightY, float lightZ,
            float lightRed, float lightGreen, float lightBlue, float exposure) {
        Surface surface = new Surface(new Vec(red, green, blue), ambient, diffuse, specular,
                shininess, reflectance, transmittance, refractiveIndex);
        Scene scene = new Scene();
        scene.spheres.add(new Sphere(new Vec(x, y, z), radius, surface));
        Vec place = new Vec(lightX, lightY, lightZ);
        scene.lights.add(new Light(lightKind, place, new Vec(lightRed, lightGreen, lightBlue)));
        Ray ray = new Ray(new Vec(eyeX, eyeY, eyeZ), new Vec(viewX, viewY, viewZ));
        return scene.trace(ray, 0).times(exposure).toRgb();
    }
}

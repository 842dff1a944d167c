package ray;

/** A material under Phong's model, which may also mirror and transmit light. */
final class Surface {
    /** New rays start this far off the surface, so that they don't meet it again at once. */
    private static final float CLEARANCE = 0.001f;

    private final Vec colour;
    private final float ambient;
    private final float diffuse;
    private final float specular;
    private final float shininess;
    private final float reflectance;
    private final float transmittance;
    private final float refractiveIndex;

    Surface(Vec colour, float ambient, float diffuse, float specular, float shininess,
            float reflectance, float transmittance, float refractiveIndex) {
        this.colour = colour;
        this.ambient = ambient;
        this.diffuse = diffuse;
        this.specular = specular;
        this.shininess = shininess;
        this.reflectance = reflectance;
        this.transmittance = transmittance;
        this.refractiveIndex = refractiveIndex;
    }

    static Surface matte(Vec colour) {
        return new Surface(colour, 0.2f, 0.8f, 0f, 1f, 0f, 0f, 1f);
    }

    /** The colour of a point that is seen along the direction {@code view}. */
    Vec shade(Scene scene, Vec point, Vec outward, Vec view, int depth) {
        Vec normal = outward;
        float ratio = 1f / refractiveIndex;
        if (view.dot(outward) > 0f) {
            normal = outward.times(-1f);
            ratio = refractiveIndex;
        }
        float cosine = -view.dot(normal);
        Vec above = point.plus(normal.times(CLEARANCE));
        Vec mirrored = view.plus(normal.times(2f * cosine));

        Vec total = Vec.ZERO;
        for (Light light : scene.lights) {
            total = total.plus(lighting(scene, light, above, normal, mirrored));
        }
        if (reflectance > 0f) {
            total = total.plus(scene.trace(new Ray(above, mirrored), depth + 1).times(reflectance));
        }
        if (transmittance > 0f) {
            float square = 1f - ratio * ratio * (1f - cosine * cosine);
            if (square >= 0f) {
                float bend = ratio * cosine - (float) Math.sqrt(square);
                Vec below = point.minus(normal.times(CLEARANCE));
                Ray refracted = new Ray(below, view.times(ratio).plus(normal.times(bend)));
                total = total.plus(scene.trace(refracted, depth + 1).times(transmittance));
            }
        }
        return total;
    }

    private Vec lighting(Scene scene, Light light, Vec point, Vec normal, Vec mirrored) {
        if (light.kind == Light.AMBIENT) {
            return colour.filter(light.colour).times(ambient);
        }
        Ray toLight = light.rayFrom(point);
        float lambert = normal.dot(toLight.direction);
        if (lambert <= 0f || scene.blocks(toLight)) {
            return Vec.ZERO;
        }
        Vec lit = colour.filter(light.colour).times(diffuse * lambert);
        if (specular > 0f) {
            float alignment = mirrored.dot(toLight.direction);
            if (alignment > 0f) {
                float highlight = specular * (float) Math.pow(alignment, shininess);
                lit = lit.plus(light.colour.times(highlight));
            }
        }
        return lit;
    }
}

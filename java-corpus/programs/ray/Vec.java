package ray;

/** A point, a direction, or a colour as red, green and blue. */
final class Vec {
    static final Vec ZERO = new Vec(0f, 0f, 0f);

    final float x;
    final float y;
    final float z;

    Vec(float x, float y, float z) {
        this.x = x;
        this.y = y;
        this.z = z;
    }

    Vec plus(Vec other) {
        return new Vec(x + other.x, y + other.y, z + other.z);
    }

    Vec minus(Vec other) {
        return new Vec(x - other.x, y - other.y, z - other.z);
    }

    Vec times(float factor) {
        return new Vec(x * factor, y * factor, z * factor);
    }

    Vec filter(Vec other) {
        return new Vec(x * other.x, y * other.y, z * other.z);
    }

    float dot(Vec other) {
        return x * other.x + y * other.y + z * other.z;
    }

    float length() {
        return (float) Math.sqrt(dot(this));
    }

    Vec normalized() {
        float square = dot(this);
        if (square == 0f || square == 1f) {
            return this;
        }
        return times((float) (1.0 / Math.sqrt(square)));
    }

    /** This colour as 0xRRGGBB. */
    int toRgb() {
        return channel(x) << 16 | channel(y) << 8 | channel(z);
    }

    private static int channel(float intensity) {
        if (intensity > 1f) {
            return 255;
        }
        return intensity < 0f ? 0 : (int) (intensity * 255f);
    }
}

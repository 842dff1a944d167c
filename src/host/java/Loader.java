import java.net.URL;
import java.net.URLClassLoader;

/** Loads the user's classes, and beside them the classes that stand in for a test's anonymous ones. */
final class Loader extends URLClassLoader {
    Loader(URL[] classPath) {
        super(classPath, ClassLoader.getSystemClassLoader().getParent());
    }

    /** The name is made from the contents, so a class that has it is the same. */
    Class<?> stub(String name, byte[] classFile) {
        Class<?> known = findLoadedClass(name);
        return known != null ? known : defineClass(name, classFile, 0, classFile.length);
    }
}

package dev.shardwire.system.docs;

import dev.shardwire.testkit.Jar;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Reads the settings of a real jar from its {@code @ConfigurationProperties} records, without starting it. */
final class DeclaredSettings {
    private final Map<String, String> defaults = new TreeMap<>();

    private DeclaredSettings() {}

    /** Each setting with its default as written, which is empty if it has none. */
    static Map<String, String> of(Jar jar) throws IOException, ReflectiveOperationException {
        List<String> command = jar.command(List.of());
        List<URL> urls = new ArrayList<>();
        List<String> classes = new ArrayList<>();
        for (String file : command.get(command.indexOf("-cp") + 1).split(File.pathSeparator, -1)) {
            urls.add(new File(file).toURI().toURL());
            classes.addAll(ourClassesIn(file));
        }
        var settings = new DeclaredSettings();
        try (var loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
                InputStream own = loader.getResourceAsStream("application.properties")) {
            for (String name : classes) {
                settings.addIfAnnotated(Class.forName(name, false, loader));
            }
            var overrides = new Properties();
            overrides.load(own);
            settings.defaults.put("server.port", "");
            settings.defaults.replaceAll(overrides::getProperty);
        }
        return settings.defaults;
    }

    private static List<String> ourClassesIn(String file) throws IOException {
        try (var jar = new JarFile(file)) {
            return jar.stream()
                    .map(JarEntry::getName)
                    .filter(name -> name.matches("dev/shardwire/.*\\.class"))
                    .map(name -> name.replace(".class", "").replace('/', '.'))
                    .toList();
        }
    }

    private void addIfAnnotated(Class<?> type) throws ReflectiveOperationException {
        Optional<Annotation> properties = annotation(type, "ConfigurationProperties");
        if (properties.isPresent()) {
            // The two are aliases, so one is empty.
            add(attribute(properties.get(), "value") + "" + attribute(properties.get(), "prefix"), type);
        }
    }

    private void add(String prefix, Class<?> record) throws ReflectiveOperationException {
        RecordComponent[] components = record.getRecordComponents();
        Class<?>[] types =
                Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
        Parameter[] parameters = record.getDeclaredConstructor(types).getParameters();
        for (int i = 0; i < components.length; i++) {
            String name = prefix + "."
                    + components[i].getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
            Optional<Annotation> value = annotation(parameters[i], "DefaultValue");
            if (types[i].isRecord()) {
                add(name, types[i]);
            } else {
                defaults.put(name, value.isEmpty() ? "" : String.join(",", (String[]) attribute(value.get(), "value")));
            }
        }
    }

    /** By name, because Spring is on the jar's class path and not on the tests'. */
    private static Optional<Annotation> annotation(AnnotatedElement element, String simpleName) {
        return Arrays.stream(element.getAnnotations())
                .filter(annotation ->
                        annotation.annotationType().getSimpleName().equals(simpleName))
                .findAny();
    }

    private static Object attribute(Annotation annotation, String name) throws ReflectiveOperationException {
        return annotation.annotationType().getMethod(name).invoke(annotation);
    }
}

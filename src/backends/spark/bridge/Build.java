package tsshell;

import java.io.File;
import java.io.FileOutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.codehaus.commons.compiler.util.resource.MapResourceCreator;
import org.codehaus.commons.compiler.util.resource.ResourceFinder;
import org.codehaus.janino.ClassLoaderIClassLoader;
import org.codehaus.janino.Compiler;

/**
 * Makes the bridge's jar: `Build JAR SOURCE...`. It uses Janino, the compiler in Spark's own jars, so that users need
 * no JDK and the classes fit their Spark and Scala. Janino knows neither lambdas nor generics: hence the casts here.
 */
public class Build {
  public static void main(String[] args) throws Exception {
    File[] sources = new File[args.length - 1];
    for (int i = 1; i < args.length; i++) sources[i - 1] = new File(args[i]);

    Map classes = new HashMap();
    Compiler compiler = new Compiler();
    compiler.setIClassLoader(new ClassLoaderIClassLoader(ClassLoader.getSystemClassLoader()));
    compiler.setClassFileFinder(ResourceFinder.EMPTY_RESOURCE_FINDER);
    compiler.setClassFileCreator(new MapResourceCreator(classes));
    compiler.setDebugSource(true);
    compiler.setDebugLines(true);
    compiler.compile(sources);

    ZipOutputStream jar = new ZipOutputStream(new FileOutputStream(args[0]));
    for (Object name : classes.keySet()) {
      jar.putNextEntry(new ZipEntry((String) name));
      jar.write((byte[]) classes.get(name));
    }
    jar.close();
  }
}

// Runs SQL statements on a Flink inside this process. Usage: FlinkSql [key=value | statement]...
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

public class FlinkSql {
  public static void main(String[] arguments) throws Exception {
    var configuration = new Configuration();
    int first = 0;
    for (; arguments[first].matches("[\\w.-]+=.*"); first++) {
      var pair = arguments[first].split("=", 2);
      configuration.setString(pair[0], pair[1]);
    }
    var tables = TableEnvironment.create(configuration);
    for (int i = first; i < arguments.length; i++) tables.executeSql(arguments[i]).await();
    System.exit(0);
  }
}

/** No setting turns the web UI off: Flink serves it if it finds this class. Usage: WithoutWebUi <a copy of flink-dist> */
class WithoutWebUi {
  public static void main(String[] arguments) throws Exception {
    try (var jar = FileSystems.newFileSystem(Path.of(arguments[0]))) {
      Files.delete(jar.getPath("org/apache/flink/runtime/webmonitor/WebSubmissionExtension.class"));
    }
  }
}

import io.github.ingotdb.IngotClient;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/**
 * Load ingot|peer ADDR ROWS
 *
 * <p>Reads ROWS rows of unquoted CSV (id,name,email,age, after a header) from stdin, loads them as
 * user:ID, and prints the seconds that the loading took. The peer is Jedis, pipelining HSET. Each
 * side connects before the clock starts, which is when the JVM loads its network classes.
 */
public final class Load {
  private static final int PIPELINE_DEPTH = 1000;

  public static void main(String[] args) {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    List<String[]> rows =
        input
            .lines()
            .skip(1)
            .limit(Long.parseLong(args[2]))
            .map(line -> ("user:" + line).split(","))
            .toList();
    switch (args[0]) {
      case "ingot" -> byImporter(args[1], rows);
      case "peer" -> byPeer(args[1], rows);
      default -> throw new IllegalArgumentException("usage: Load ingot|peer ADDR ROWS < FILE");
    }
  }

  private static void byImporter(String address, List<String[]> rows) {
    try (IngotClient client = IngotClient.connect(address)) {
      client.dbSize();
      time(
          () ->
              client
                  .importer("name", "email", "age")
                  .run(
                      importer -> {
                        for (String[] row : rows) {
                          importer.add(row[0], row[1], row[2], row[3]);
                        }
                      }));
    }
  }

  private static void byPeer(String address, List<String[]> rows) {
    try (Jedis client = new Jedis(HostAndPort.from(address))) {
      client.dbSize();
      time(
          () -> {
            for (int start = 0; start < rows.size(); start += PIPELINE_DEPTH) {
              try (Pipeline pipeline = client.pipelined()) {
                for (String[] row :
                    rows.subList(start, Math.min(rows.size(), start + PIPELINE_DEPTH))) {
                  pipeline.hset(row[0], Map.of("name", row[1], "email", row[2], "age", row[3]));
                }
              }
            }
          });
    }
  }

  private static void time(Runnable load) {
    // Neither side should pay for the collector moving the prepared rows.
    System.gc();
    long began = System.nanoTime();
    load.run();
    System.out.println((System.nanoTime() - began) / 1e9);
  }
}

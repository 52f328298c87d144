import java.net.InetSocketAddress;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.servlet.ServletContextHandler;

/** Serves the data sources in a file on a free loopback port, until its input ends. */
public class Serve {
    public static void main(String[] arguments) throws Exception {
        Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
        ServletContextHandler context = new ServletContextHandler(server, "/");
        var servlet = context.addServlet(mondrian.xmla.impl.MondrianXmlaServlet.class, "/*");
        servlet.setInitParameter("DataSourcesConfig", arguments[0]);
        servlet.setInitOrder(1);
        server.start();
        System.out.println(((ServerConnector) server.getConnectors()[0]).getLocalPort());
        System.in.read();
        System.exit(0);
    }
}

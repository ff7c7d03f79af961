package main

import (
	"bufio"
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/valkey-io/valkey-go"
	"google.golang.org/grpc"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// A mode is how each side keeps its data during a benchmark.
type mode struct{ ingot, peer []string }

var (
	// forBulk gives the peer a log that it syncs once a second, a weaker promise than Ingot's default.
	forBulk = mode{peer: []string{"--appendonly", "yes", "--appendfsync", "everysec"}}
	// forWrites has both sides sync before they answer.
	forWrites = mode{peer: []string{"--appendonly", "yes", "--appendfsync", "always"}}
	// forReads spares the peer a log that reads would not touch.
	forReads = mode{}
	// inMemory has neither side write to disk.
	inMemory = mode{ingot: []string{"--memory-only"}}
)

const startTimeout = 5 * time.Minute

func peerOptions(addr string) valkey.ClientOption {
	return valkey.ClientOption{
		InitAddress: []string{addr}, ForceSingleClient: true, DisableCache: true, DisableRetry: true,
		// A SAVE silences a peer for longer than the default 10 seconds.
		ConnWriteTimeout: startTimeout,
	}
}

// A server is a process on loopback, which is killed when the scope that started it ends.
type server struct {
	b *bench
	// side is ingotSide, redisSide, valkeySide, or the name of another gRPC server.
	side string
	addr string
	dir  string
	argv []string
	log  string

	cmd    *exec.Cmd
	exited chan struct{}
	// A gRPC server has conn, and a peer has peer.
	conn *grpc.ClientConn
	peer valkey.Client
}

// start starts one side on an empty directory, with args after the mode's, and waits until it answers.
func (b *bench) start(side string, m mode, args ...string) *server {
	s := b.newServer(side)
	if side == ingotSide {
		s.argv = slices.Concat([]string{b.ingot, "serve", "--listen", s.addr}, m.ingot, args, b.serveFlags)
		if !slices.Contains(s.argv, "--memory-only") && !slices.Contains(s.argv, "--backend") {
			s.argv = append(s.argv, "--data", s.dir)
		}
	} else {
		s.argv = slices.Concat([]string{b.peerBinary(side), "--bind", "127.0.0.1", "--port", s.port(), "--dir", s.dir,
			"--save", "", "--auto-aof-rewrite-percentage", "0"}, m.peer, args)
	}
	s.launch()
	return s
}

// startAll starts every side, for benchmarks that load once and then alternate.
func (b *bench) startAll(m mode) map[string]*server {
	servers := map[string]*server{}
	for _, side := range b.only {
		servers[side] = b.start(side, m)
	}
	return servers
}

// newServer gives a server an address and a directory. It needs an argv before it can launch.
func (b *bench) newServer(side string) *server {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	check(listener.Close())
	home := b.tempDir()
	s := &server{b: b, side: side, addr: listener.Addr().String(), dir: filepath.Join(home, "data"), log: filepath.Join(home, "log")}
	check(os.Mkdir(s.dir, 0o700))
	b.cleanup(func() { s.stop(syscall.SIGKILL) })
	return s
}

func (s *server) isPeer() bool { return s.side == redisSide || s.side == valkeySide }

func (s *server) port() string { return s.addr[strings.LastIndexByte(s.addr, ':')+1:] }

// launch starts the process and gives the seconds that it took to answer a request.
func (s *server) launch() float64 {
	log := must(os.Create(s.log))
	defer log.Close()
	cmd, exited := s.b.command(s.argv[0], s.argv[1:]...), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	began := time.Now()
	check(cmd.Start())
	s.cmd, s.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // cmd.ProcessState has the outcome.
		close(exited)
	}()
	for !s.answers() {
		if s.hasExited() || time.Since(began) > startTimeout {
			failf("%s did not start:\n%s", s.side, s.logTail())
		}
		// Asking takes time from the start that is being timed, so ask only often enough to be 1% late.
		s.b.sleep(max(2*time.Millisecond, time.Since(began)/100))
	}
	elapsed := time.Since(began).Seconds()
	if s.isPeer() {
		s.peer = must(valkey.NewClient(peerOptions(s.addr)))
	}
	return elapsed
}

// answers tells whether the server has loaded its data and takes requests.
func (s *server) answers() bool {
	if s.conn == nil {
		// gRPC would back off after a refused connection, so it dials only once the port is open.
		socket, err := net.Dial("tcp", s.addr)
		if err != nil {
			return false
		}
		defer socket.Close()
		if s.isPeer() {
			_ = socket.SetDeadline(time.Now().Add(startTimeout))
			_, _ = socket.Write([]byte("PING\r\n")) // A failure shows in the reply.
			reply, _ := bufio.NewReader(socket).ReadString('\n')
			return reply == "+PONG\r\n"
		}
		s.conn = dial(s.addr)
	}
	ctx, cancel := context.WithTimeout(s.b.ctx, startTimeout)
	defer cancel()
	_, err := pb.NewKeysServiceClient(s.conn).DbSize(ctx, &pb.DbSizeRequest{})
	return err == nil
}

func (s *server) hasExited() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

func (s *server) logTail() string {
	log, _ := os.ReadFile(s.log)
	return tail(string(log))
}

// stop signals the process and waits for its end.
func (s *server) stop(signal syscall.Signal) {
	if s.conn != nil {
		_ = s.conn.Close()
	}
	if s.peer != nil {
		s.peer.Close()
	}
	s.conn, s.peer = nil, nil
	if s.cmd != nil {
		_ = s.cmd.Process.Signal(signal) // It fails only when the process has ended.
		<-s.exited
	}
}

// do runs one command on a peer.
func (s *server) do(args ...string) valkey.ValkeyMessage {
	return must(s.peer.Do(s.b.ctx, s.peer.B().Arbitrary(args...).Build()).ToMessage())
}

// keyCount gives the number of keys on either side.
func (s *server) keyCount() int {
	if s.isPeer() {
		reply := s.do("DBSIZE")
		return int(must(reply.AsInt64()))
	}
	return int(must(pb.NewKeysServiceClient(s.conn).DbSize(s.b.ctx, &pb.DbSizeRequest{})).GetCount())
}

// residentBytes gives the process's resident set.
func (s *server) residentBytes() float64 { return must(statusBytes(s.cmd.Process.Pid, "VmRSS")) }

// peakBytes gives the largest resident set that the process has had.
func (s *server) peakBytes() float64 { return must(statusBytes(s.cmd.Process.Pid, "VmHWM")) }

func statusBytes(pid int, name string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	kibibytes, err := strconv.ParseFloat(submatch(name+`:\s*(\d+) kB`, status), 64)
	return kibibytes * 1024, err
}

// diskBytes gives the size of the files in the data directory.
func (s *server) diskBytes() float64 {
	var total int64
	check(filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		// The server may remove a file at any moment.
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
		return nil
	}))
	return float64(total)
}

# Usage: perl forward.pl FOLDER PORT...
# Listens on each loopback port of the sandbox, and passes connections to the Unix socket FOLDER/PORT.
# Returns once the ports are open. Perl starts in a fraction of Node's time, as long as it loads no module.

my ($folder, @ports) = @ARGV;
my ($AF_UNIX, $AF_INET, $SOCK_STREAM, $SHUT_WR, $IPPROTO_TCP, $TCP_NODELAY) = (1, 2, 1, 1, 6, 1);

sub copy_until_end {
  my ($from, $to) = @_;
  while (sysread($from, my $bytes, 65536)) {
    while (length $bytes) {
      my $written = syswrite($to, $bytes) or exit;
      substr($bytes, 0, $written, "");
    }
  }
  shutdown($to, $SHUT_WR);
  exit;
}

sub pass_on {
  my ($client, $port) = @_;
  setsockopt($client, $IPPROTO_TCP, $TCP_NODELAY, 1);
  socket(my $host, $AF_UNIX, $SOCK_STREAM, 0) or exit;
  connect($host, pack("S Z108", $AF_UNIX, "$folder/$port")) or exit;
  my $child = fork() // exit;
  $child ? copy_until_end($client, $host) : copy_until_end($host, $client);
}

sub serve {
  my ($listener, $port) = @_;
  $SIG{CHLD} = "IGNORE";
  while (1) {
    accept(my $client, $listener) or next;
    my $child = fork() // next;
    pass_on($client, $port) unless $child;
  }
}

for my $port (@ports) {
  socket(my $listener, $AF_INET, $SOCK_STREAM, 0) or die "socket: $!\n";
  bind($listener, pack("S n C4 x8", $AF_INET, $port, 127, 0, 0, 1)) or die "port $port: $!\n";
  listen($listener, 1024) or die "listen: $!\n";
  my $child = fork() // die "fork: $!\n";
  next if $child;
  # An agent's `pkill perl` or `kill 0` should not take the network with it.
  $SIG{TERM} = "IGNORE";
  serve($listener, $port);
}

# frozen_string_literal: true

# Installs a release's signed universal binary.
class ShortcutsMcp < Formula
  desc "MCP server that lets an AI assistant use your Mac's Shortcuts and apps"
  homepage "@REPOSITORY@"
  url "@URL@"
  version "@VERSION@"
  sha256 "@SHA256@"
  license "MIT"

  depends_on macos: :monterey

  def install
    bin.install "shortcuts-mcp"
    generate_completions_from_executable(bin/"shortcuts-mcp", "completions")
  end

  def caveats
    <<~EOS
      To add the server to a client, run for example:
        shortcuts-mcp install claude-desktop

      macOS takes each version for a new program. After an upgrade, expect it to
      ask for permissions again, and add Full Disk Access again if you gave it.
    EOS
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/shortcuts-mcp --version")
  end
end

-- Arguments: "file" or "literal", the question or the file that holds it, seconds to wait, then the buttons, Cancel first.
on run argv
	set theText to item 2 of argv
	if item 1 of argv is "file" then set theText to read (POSIX file theText) as «class utf8»
	set theWait to (item 3 of argv) as integer
	set theButtons to items 4 thru -1 of argv
	activate
	return display dialog theText with title "Shortcuts MCP" buttons theButtons default button "Cancel" cancel button "Cancel" with icon caution giving up after theWait
end run

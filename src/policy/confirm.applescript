-- Arguments: the file that holds the question, seconds to wait, then the buttons, Cancel first.
on run argv
	set theText to read (POSIX file (item 1 of argv)) as «class utf8»
	set theWait to (item 2 of argv) as integer
	set theButtons to items 3 thru -1 of argv
	activate
	return display dialog theText with title "Shortcuts MCP" buttons theButtons default button "Cancel" cancel button "Cancel" with icon caution giving up after theWait
end run

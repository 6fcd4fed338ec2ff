-- Arguments: "id" or "name", the shortcut, seconds to wait, then a kind and a value for each input.
on run argv
	set byId to (item 1 of argv) is "id"
	set theKey to item 2 of argv
	set theWait to (item 3 of argv) as integer
	set theItems to {}
	-- Files are read and named outside the tell block, where the app would be asked to do it.
	repeat with i from 4 to (count of argv) by 2
		set theKind to item i of argv
		set theValue to item (i + 1) of argv
		if theKind is "text" then set end of theItems to (read (POSIX file theValue) as «class utf8»)
		if theKind is "literal" then set end of theItems to theValue
		if theKind is "file" then set end of theItems to ((POSIX file theValue) as alias)
	end repeat
	set hasItems to (count of theItems) > 0
	if (count of theItems) is 1 then set theItems to item 1 of theItems
	with timeout of theWait seconds
		tell application "Shortcuts Events"
			-- A reference kept in a variable can come back by name, which fails for duplicates.
			if byId and hasItems then return run shortcut id theKey with input theItems
			if byId then return run shortcut id theKey
			if hasItems then return run shortcut named theKey with input theItems
			return run shortcut named theKey
		end tell
	end timeout
end run

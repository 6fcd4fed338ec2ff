// What Reminders does whichever way it is asked.
const rules = require("./rules.js");
const { dayOf } = require("./times.js");
const { startsOf } = require("./zones.js");

const ID_PREFIX = "x-apple-reminder://";

/** A repeating reminder is not completed: it moves on to its next date. */
function complete(reminder, completed) {
  if (completed && reminder.recurrence && reminder.due) {
    const due = new Date(reminder.due);
    const series = { ...reminder, start: due, "allday event": reminder.allDay };
    const [, next] = startsOf(series, due, new Date(+due + 3000 * rules.DAY_MS));
    if (next) {
      reminder.due = reminder.allDay ? `${dayOf(next)}T00:00:00` : next.toISOString();
      reminder.start &&= reminder.due;
      reminder.completed = false;
      return;
    }
  }
  reminder.completed = completed;
  reminder["completion date"] = completed ? { $date: new Date().toISOString() } : undefined;
}

module.exports = { ID_PREFIX, complete };

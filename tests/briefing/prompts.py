"""Model-written memories of a web shop, and model-labelled prompts that do and do not bear on them."""

MEMORIES = """\
Staging Postgres listens on port 6543
We use pnpm, never npm, because npm breaks the workspace links
A failed charge is retried three times, a day apart; banks flagged hourly retries as fraud
Deploys happen from main on weekday mornings, never on Fridays
Session tokens expire after fifteen minutes and refresh tokens after thirty days
Invoice rendering was slow until we added an index on invoice_lines.invoice_id
The checkout test is flaky when the clock is mocked, because the payment library caches it
All money is stored as integer cents, with the currency in a separate column
Feature flags live in flags.yaml and are read once at start-up
The search service must be restarted after a change to the synonyms file
Ada prefers short answers with the code first
Emails are sent through the queue, never from a request handler
Product images are resized by the thumbnail worker into three widths
The admin panel is reachable only over the office VPN
Database migrations must be backward compatible for one release
Tax for Canada is computed per province by the rates table, not by the provider
Log lines are JSON, and must never include a customer's address
The mobile app still calls version 1 of the orders API, so it cannot be removed
Redis is only a cache here; anything in it may vanish
Refunds above 500 euros need a second approver
The nightly export to the warehouse runs at 02:00 UTC and takes about forty minutes
Rate limits are 100 requests a minute for each API key
We chose Vitest over Jest because it shares the Vite configuration
Webhook signatures are checked with a constant-time comparison in verifySignature
Stock is reserved when the basket is paid, not when an item is added
The German translations are maintained by hand; do not regenerate them
Docker images are built for arm64 and amd64 in the release workflow
Coupon codes are case-insensitive and stored in upper case
The health check must not touch the database, or a slow query restarts every pod
Dates in the API are ISO 8601 in UTC; the browser converts them""".splitlines()

RELATED = {
    "Which port does staging Postgres use?": 0,
    "Install the dependencies with npm and link the workspace": 1,
    "Why is a failed charge only retried daily?": 2,
    "Can we deploy main this Friday?": 3,
    "Users get logged out, when do refresh tokens expire?": 4,
    "Invoice rendering is slow again": 5,
    "Fix the flaky checkout test": 6,
    "Add a feature flag for the new basket": 8,
    "Send the confirmation email from the request handler": 11,
    "Write a database migration that drops the old column": 14,
    "Remove version 1 of the orders API": 17,
    "Raise the rate limit for one API key": 21,
    "Regenerate the German translations": 25,
    "Make the health check query the database": 28,
    "Let support issue refunds without an approver": 19,
}

UNRELATED = """\
Rename this variable to something clearer|Explain what this regular expression does|Add type hints to the parser
Why does this function return undefined?|Write a README for the tools folder|Run the tests and fix what fails
Refactor the sidebar component into smaller pieces|Make the button blue and centre it|Commit this with a good message
What is the difference between a process and a thread?|Convert this class to a function|Remove the unused imports
Add a dark mode toggle to the settings page|The linter complains about line length|Sort the table by name
Summarise the last three commits|Write a unit test for the slug helper|Is this loop quadratic?|Thanks, that works
Undo that last change|Add a docstring to every public method|Upgrade TypeScript to the latest version
The modal does not close when I press escape|Split this file in two|Handle the empty list case|Continue
Make the error message friendlier|Add pagination to the reviews list|Draw a diagram of these modules
Find where the logo is loaded and replace it|Why is the footer overlapping the content on small screens?
Turn this callback into async and await|Check the spelling in the about page|Add a keyboard shortcut for search
Port this script from bash to Python|Create a new branch for the experiment|Review my pull request
What does the main function do here?|Add an index page for the docs|Parse this JSON and print the second key
The release notes need a short introduction|Cache the result of this pure function|Log how long this request takes
Store the user's theme choice in the browser|Resize the window and check the layout|Add a column for the nickname
Write a script that counts lines of code by language|Translate this comment into plain English
Show me how to mock a module in a test|Why does the build take so long on my laptop?""".replace("\n", "|").split("|")

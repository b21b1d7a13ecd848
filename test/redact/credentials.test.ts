import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { hideCredentials, hideCredentialsIn } from '../../src/redact/credentials.ts'
import { escapeForTerminal } from '../../src/redact/terminal.ts'

const HIDDEN = '(hidden by Lumovi)'
const FORMS = [
  'DB_PASSWORD=§',
  'export PGPASSWORD="§" && run',
  'postgres://app:§@db/x',
  'redis://:§@cache:6379',
  'app:§@tcp(db:3306)/shop',
  'Server=db;Password=§;Database=shop',
  'https://example.com/?access_token=§&page=2',
  '{"apiKey":"§","user":"app"}',
  '{\\"client_secret\\":\\"§\\"}',
  '  password: §',
  "spring.datasource.password = '§'",
  'level=info msg=connecting token=§ host=db',
  'mysql --password § -h db',
  'Authorization: Bearer §',
  'AWS_SECRET_ACCESS_KEY: §',
  '- name: API_TOKEN\n  value: §\n- name: LEVEL',
  'env: [{name: LEVEL, value: info}, {name: DB_PASSWORD, value: §}, {name: A, value: b}]',
  'DB_PASSWORD_PROD=§',
  'API_KEY_2=§',
  'DB_PW=§',
  'port 6379\nrequirepass §',
  '<user>app</user><password>§</password>',
  '    client-key-data: §',
  '{User:app Password:§ Host:db}',
  'postgres://app@server:§@db/x',
  '{"url":"postgres:\\/\\/app:§@db"}',
  'Server=db;Pwd=§;Database=shop',
  'DBPASS=§',
  'API_KEYS=§',
  'bindpw: §',
  '\x1b[36mpassword\x1b[0m=§',
  'ENV DB_PASSWORD §',
  '<property name="password" value="§"/>',
  'curl -s -u admin:§ http://web',
  'mysql -uroot -p§ shop',
  "CREATE USER app WITH PASSWORD '§';",
  "CREATE USER app IDENTIFIED BY '§';",
  '{"name":"JWT_SECRET","value":"§"}',
]

test('a credential is hidden in each form that it takes, and the rest stays', () => {
  const property = fc.property(
    fc.constantFrom(...FORMS),
    fc.stringMatching(/^[a-z]\d[\w+.-]{5,20}\w$/),
    (form, value) => {
      const hidden = hideCredentials(form.replace('§', value))
      assert.is(hidden, form.replace('§', HIDDEN))
      assert.is(hideCredentials(hidden), hidden)
    },
  )
  fc.assert(property, { seed: 1, numRuns: 1000, includeErrorInReport: true })
})

test('a password with odd characters or spaces is hidden whole', () => {
  for (const [text, shown] of [
    ['postgres://app:p@ss:w0rd!@db/x', `postgres://app:${HIDDEN}@db/x`],
    ['postgres://app:aGk/+x=@db/x', `postgres://app:${HIDDEN}@db/x`],
    ['{"auth":"YXBwOmh1bnRlcjI="}', `{"auth":"${HIDDEN}"}`],
    ['password="two words" next', `password="${HIDDEN}" next`],
    [
      'db:\n  password: correct horse battery\n  user: app',
      `db:\n  password: ${HIDDEN}\n  user: app`,
    ],
    ['password: |\n  first\n  second\nuser: app', `password: ${HIDDEN}\nuser: app`],
    ['password: open sesame', `password: ${HIDDEN}`],
    ['DB_PASSWORD=$uperSecret', `DB_PASSWORD=${HIDDEN}`],
    ["DB_PASSWORD=it's-a,b&c", `DB_PASSWORD=${HIDDEN}`],
  ]) {
    assert.is(hideCredentials(text), shown)
  }
})

test('a private key is hidden, also when its end is cut off', () => {
  const start = '-----BEGIN RSA PRIVATE KEY-----\nMIIEow\nIBAAKC'
  assert.is(hideCredentials(`a\n${start}\n-----END RSA PRIVATE KEY-----\nb`), `a\n${HIDDEN}\nb`)
  assert.is(hideCredentials(`a\n${start}`), `a\n${HIDDEN}`)
})

test('a token that says what it is needs no name', () => {
  const tail = 'a1B2'.repeat(9)
  for (const token of [`ghp_${tail}`, `sk_live_${tail}`, `eyJ${tail}.eyJ${tail}.${tail}`])
    assert.is(hideCredentials(`cloning with ${token} now`), `cloning with ${HIDDEN} now`)
  const hook = 'https://hooks.slack.com/services/'
  assert.is(hideCredentials(`${hook}T0/B0/${tail}`), hook + HIDDEN)
  assert.is(hideCredentials(`task-ant-${tail}`), `task-ant-${tail}`)
})

test('what is only about a credential stays', () => {
  for (const text of [
    'LOG_LEVEL=debug TOKEN_TTL=3600 PASSWORD_FILE=/run/password PWD=/app',
    'secretName: db-password',
    'tlsSecret: web-tls',
    'automountServiceAccountToken: false',
    'invalid token: signature mismatch',
    'Failed to retrieve access token:: failure while running the helper',
    'failed to fetch oauth token: 401 Unauthorized',
    "Access denied for user 'app' (using password: YES)",
    'password authentication failed for user "app"',
    'postgres://app:$(DB_PASSWORD)@db/x PASSWORD=${DB_PASSWORD}',
    'https://example.com:8443/a@b nginx:1.27@sha256:abc',
    'couldn\'t find key password in Secret shop/db: secret "db" not found',
    'MountVolume.SetUp failed for volume "api-token" : secret "api" not found',
    'IMAGE_PULL_SECRET=registry TLS_SECRET=web-tls MAX_TOKEN=4096',
    'http://web:8080?user=a@b.c docker://nginx:1.27@sha256:abc',
    'mysql -h db --port=3306 -p"$MYSQL_ROOT_PASSWORD"',
    'proxy_pass=http://web',
    'GOOGLE_APPLICATION_CREDENTIALS=/var/secrets/google/key.json ALLOW_EMPTY_PASSWORD=1',
    'image: registry.example.com/reset-password:1.4.2',
    'dial tcp auth-token:8080: connection refused, for http://auth-token:8080/x',
    'start.sh: line 3: DB_PASSWORD: unbound variable',
    'failed to read password: permission denied',
    'spec.password: Required value',
    'password: ${db.password}',
    'token: ${{ secrets.DEPLOY }}',
    'PASSWORD="$(cat /run/password)"',
    'Usage: login <password> [flags]',
    '--- PASS: TestLogin (0.01s)',
  ]) {
    assert.is(hideCredentials(text), text)
  }
})

test('in data, a key, a variable or a flag names the credential', () => {
  const spec = (value) => ({
    env: [
      { name: 'DB_PASSWORD', value },
      { name: 'TOKEN_TTL', value: '3600' },
      { name: 'API_KEY', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } },
    ],
    args: ['--db-password', value, '-token', value, '--port', '80'],
    httpHeaders: [{ name: 'Authorization', value: `Basic ${value}` }],
    settings: { apiKeys: [value], password: { value } },
    data: { 'admin.password': value, secretName: 'db' },
    patch: [{ op: 'replace', path: '/data/DB_PASSWORD', value }],
    annotations: { 'nginx.ingress.kubernetes.io/auth-secret': 'basic-auth' },
    external: { secretKey: 'password', remoteRef: { key: 'shop/db' } },
    inner: { apiVersion: 'v1', kind: 'Secret', stringData: { anything: value } },
  })
  assert.equal(hideCredentialsIn(spec('hunter2')), spec(HIDDEN))
  assert.equal(hideCredentialsIn({ password: 123456 }), { password: HIDDEN })
})

test('escaped text holds nothing that a terminal would act on or reorder', () => {
  assert.is(escapeForTerminal('a\x1b[2J\r\u202e世界'), 'a\\x1b[2J\\r\\u{202e}世界')
  fc.assert(
    fc.property(
      fc.string({ unit: 'binary' }),
      (text) => !/[\p{Cc}\p{Bidi_Control}]/u.test(escapeForTerminal(text)),
    ),
    { seed: 2, numRuns: 2000 },
  )
})

test.run()

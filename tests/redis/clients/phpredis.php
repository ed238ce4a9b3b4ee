<?php
// Usage: php phpredis.php SOCKET
// phpredis returns false for some errors, and an app takes false for "not listed". So each must throw.

function expect($actual, $expected): void
{
    if ($actual !== $expected) {
        throw new LogicException(json_encode($actual) . ' is not ' . json_encode($expected));
    }
}

/** The code of the error that `$call` throws, or else what it returns. */
function outcome(callable $call)
{
    try {
        return $call();
    } catch (RedisException $error) {
        return strtok($error->getMessage(), ' ');
    }
}

function connect(): Redis
{
    $redis = new Redis();
    $redis->connect($GLOBALS['argv'][1]);
    return $redis;
}

$redis = connect();
expect($redis->auth('an old password'), true);
expect($redis->select(0), true);
expect($redis->sAdd('black:list', '0913582746', '0913582747'), 2);
expect($redis->sRem('phone', '0913582747'), 1);
expect($redis->sIsMember('phone', '+84 913 582 746'), true);
expect($redis->sIsMember('phone', '0913582747'), false);
expect($redis->rawCommand('SMISMEMBER', 'phone', '0913582746', '0913582747'), [1, 0]);
expect($redis->multi()->sIsMember('phone', '0913582746')->exec(), [true]);

foreach ([
    fn ($redis) => $redis->sIsMember('phone', '0913xxx746'),
    fn ($redis) => $redis->sAdd('phone', '12'),
    fn ($redis) => $redis->sRem('phone', '12'),
    fn ($redis) => $redis->sIsMember('phone', str_repeat('9', 70000)),
    fn ($redis) => $redis->rawCommand('BF.EXISTS', 'phone'),
    fn ($redis) => $redis->rawCommand('SMISMEMBER', 'phone', '0913582746', '12'),
    fn ($redis) => $redis->get('black:list:0913582746'),
    fn ($redis) => $redis->exists('black:list:0913582746'),
    fn ($redis) => $redis->hExists('black:list', '0913582746'),
    fn ($redis) => $redis->pipeline()->sIsMember('phone', '12')->exec(),
    fn ($redis) => $redis->multi()->sIsMember('phone', '12')->exec(),
    fn ($redis) => $redis->setOption(Redis::OPT_PREFIX, 'laravel_database_') && $redis->sIsMember('phone', '0913582746'),
] as $index => $mistake) {
    expect([$index, outcome(fn () => $mistake(connect()))], [$index, 'INVALID']);
}

//! The format of cache entries and saved binaries.
//!
//! After `MAGIC` come the XXH3-128 checksum of all that follows it, the key, and the fields of
//! [`Package`]. Numbers are little-endian; a list, a string or a binary starts with its length.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_128;

use crate::{
    error::{Error, Result},
    program::signature::{AddressSpace, ImageAccess, Parameter, Signature},
};

/// Its last byte is the format's version.
const MAGIC: &[u8; 8] = b"safecl\x001";

const SPACES: [AddressSpace; 4] =
    [AddressSpace::Global, AddressSpace::Constant, AddressSpace::Local, AddressSpace::Private];
const ACCESSES: [Option<ImageAccess>; 4] =
    [None, Some(ImageAccess::ReadOnly), Some(ImageAccess::WriteOnly), Some(ImageAccess::ReadWrite)];

/// Drivers' binaries, with what drivers forget about a program that they load from them.
#[derive(Debug, Default, PartialEq, Eq)]
pub(in crate::program) struct Package<'a> {
    pub(in crate::program) binaries: Vec<&'a [u8]>,
    pub(in crate::program) signatures: Vec<Signature>,
    pub(in crate::program) logs: Vec<String>,
    pub(in crate::program) non_uniform_groups: bool,
    /// The compiler's answers to questions about types.
    pub(in crate::program) types: BTreeMap<String, Option<[usize; 4]>>,
}

impl<'a> Package<'a> {
    pub(in crate::program) fn encode(&self, key: u128) -> Vec<u8> {
        let mut out = Writer(key.to_le_bytes().to_vec());
        out.list(&self.binaries, |out, binary| out.bytes(binary));
        out.list(&self.signatures, Writer::signature);
        out.list(&self.logs, |out, log| out.bytes(log.as_bytes()));
        out.number(self.non_uniform_groups.into());
        out.list(&self.types, |out, (question, answer)| {
            out.bytes(question.as_bytes());
            out.list(answer, |out, answer| answer.iter().for_each(|&n| out.number(n)));
        });
        [MAGIC, &xxh3_128(&out.0).to_le_bytes()[..], &out.0].concat()
    }

    pub(in crate::program) fn decode(bytes: &'a [u8], key: u128) -> Result<Self> {
        let refuse = |why| Error::invalid_input(format_args!("cannot load the binary: {why}"));
        let checked = bytes
            .strip_prefix(MAGIC)
            .ok_or_else(|| refuse("it is not from this version's `Program::to_binary`"))?;
        let (_, body) = checked
            .split_first_chunk()
            .filter(|(checksum, body)| u128::from_le_bytes(**checksum) == xxh3_128(body))
            .ok_or_else(|| refuse("it is truncated or damaged"))?;
        let fields = body
            .strip_prefix(&key.to_le_bytes())
            .ok_or_else(|| refuse("it was built for another device or driver version"))?;
        Reader(fields).package().ok_or_else(|| refuse("it is malformed"))
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, number: usize) {
        self.0.extend((number as u64).to_le_bytes());
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len());
        self.0.extend(bytes);
    }

    fn list<I: IntoIterator<IntoIter: ExactSizeIterator>>(
        &mut self,
        items: I,
        write: impl Fn(&mut Self, I::Item),
    ) {
        let items = items.into_iter();
        self.number(items.len());
        items.for_each(|item| write(self, item));
    }

    fn choice<T: PartialEq>(&mut self, among: &[T], chosen: T) {
        self.number(among.iter().take_while(|&other| *other != chosen).count());
    }

    fn signature(&mut self, signature: &Signature) {
        self.bytes(signature.symbol.as_bytes());
        self.number(signature.parameter_count);
        self.list(&signature.parameters, |out, known| out.list(known, Self::parameter));
    }

    fn parameter(&mut self, parameter: &Parameter) {
        self.bytes(parameter.name.as_bytes());
        self.bytes(parameter.type_name.as_bytes());
        self.choice(&SPACES, parameter.address_space);
        self.choice(&ACCESSES, parameter.access);
        self.number(parameter.is_const.into());
        self.number(parameter.is_pipe.into());
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn number(&mut self) -> Option<usize> {
        let bytes = self.0.split_off(..8)?.try_into().ok()?;
        u64::from_le_bytes(bytes).try_into().ok()
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.0.split_off(..length)
    }

    fn string(&mut self) -> Option<String> {
        String::from_utf8(self.bytes()?.to_vec()).ok()
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| read(self)).collect()
    }

    fn package(&mut self) -> Option<Package<'a>> {
        Some(Package {
            binaries: self.list(Self::bytes)?,
            signatures: self.list(Self::signature)?,
            logs: self.list(Self::string)?,
            non_uniform_groups: self.number()? != 0,
            types: self
                .list(|input| Some((input.string()?, input.list(Self::answer)?.pop())))?
                .into_iter()
                .collect(),
        })
    }

    fn signature(&mut self) -> Option<Signature> {
        let (name, parameter_count) = (self.string()?, self.number()?);
        let parameters = self.list(|input| input.list(Self::parameter))?.pop();
        let consistent = parameters.as_ref().is_none_or(|known| known.len() == parameter_count);
        consistent.then_some(Signature::new(name, parameter_count, parameters))
    }

    fn parameter(&mut self) -> Option<Parameter> {
        Some(Parameter {
            name: self.string()?,
            type_name: self.string()?,
            address_space: *SPACES.get(self.number()?)?,
            access: *ACCESSES.get(self.number()?)?,
            is_const: self.number()? != 0,
            is_pipe: self.number()? != 0,
        })
    }

    fn answer(&mut self) -> Option<[usize; 4]> {
        Some([self.number()?, self.number()?, self.number()?, self.number()?])
    }
}

#[cfg(test)]
mod tests {
    use super::{ACCESSES, Package, Parameter, Reader, SPACES, Signature};

    fn text(random: &mut fastrand::Rng) -> String {
        (0..random.usize(..6)).map(|_| random.char(..)).collect()
    }

    fn package<'a>(random: &mut fastrand::Rng, kernels: usize) -> Package<'a> {
        let signature = |random: &mut fastrand::Rng| {
            let parameter = |_| Parameter {
                name: text(random),
                type_name: text(random),
                address_space: random.choice(SPACES).unwrap(),
                access: random.choice(ACCESSES).unwrap(),
                is_const: random.bool(),
                is_pipe: random.bool(),
            };
            let parameters: Vec<_> = (0..2).map(parameter).collect();
            let parameters = random.bool().then_some(parameters);
            Signature::new(text(random), 2, parameters)
        };
        let answer = [0; 4].map(|_| random.usize(..100));
        Package {
            binaries: vec![&b"\0\x01\xff binary"[..random.usize(..10)]; random.usize(..3)],
            signatures: (0..kernels).map(|_| signature(random)).collect(),
            logs: vec![text(random); random.usize(..3)],
            non_uniform_groups: random.bool(),
            types: [(text(random), random.bool().then_some(answer))].into(),
        }
    }

    #[test]
    fn packages_of_any_size_come_back_under_their_key_only() {
        let mut random = fastrand::Rng::with_seed(1);
        for kernels in (0..200).map(|round| round % 4).chain([20_000]) {
            let (package, key) = (package(&mut random, kernels), random.u128(..));
            let bytes = package.encode(key);
            assert_eq!(Package::decode(&bytes, key).unwrap(), package);
            assert!(Package::decode(&bytes, key ^ 1).unwrap_err().to_string().contains("another"));
        }
    }

    #[test]
    fn every_truncation_and_bit_flip_is_refused() {
        let bytes = package(&mut fastrand::Rng::with_seed(2), 2).encode(7);
        for at in 0..bytes.len() {
            assert!(Package::decode(&bytes[..at], 7).is_err());
            for bit in 0..8 {
                let mut flipped = bytes.clone();
                flipped[at] ^= 1 << bit;
                assert!(Package::decode(&flipped, 7).is_err());
                // Even without the checksum, no length is believed.
                let read = Reader(&flipped[40..]).package();
                assert!(read.is_none_or(|package| package.signatures.len() < bytes.len()));
            }
        }
    }
}
